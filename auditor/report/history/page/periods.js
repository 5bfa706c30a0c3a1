// Cutting the walk into days, weeks, months, quarters or years, all in UTC.

const MOST_PERIODS = 24; // Each needs room for its figures.
const DAY = 24 * 3600 * 1000;
const isoDay = (time) => new Date(time).toISOString().slice(0, 10);
const mondayOf = (date) => isoDay(Date.parse(date) - ((new Date(date).getUTCDay() + 6) % 7) * DAY);
const PERIODS = [
  { unit: "day", days: 1, of: (date) => date },
  { unit: "week", days: 7, of: mondayOf },
  { unit: "month", days: 30, of: (date) => date.slice(0, 7) },
  { unit: "quarter", days: 91, of: (date) => `${date.slice(0, 4)} Q${Math.ceil(date.slice(5, 7) / 3)}` },
  { unit: "year", days: 365, of: (date) => date.slice(0, 4) },
];

// Give each change its period, by the finest unit whose bars are few enough and mostly filled.
function divideTime(changes) {
  if (!changes.length) return { unit: "day", names: [] };
  const dates = [...new Set(changes.map((change) => change.date))].sort();
  const [first, last] = [Date.parse(dates[0]), Date.parse(dates.at(-1))];
  const bars = (days) => (last - first) / DAY / days;
  const suits = ({ days, of }) => bars(days) < Math.min(MOST_PERIODS, Math.max(12, 1.5 * new Set(dates.map(of)).size));
  const { unit, days, of } = PERIODS.find(suits) ?? PERIODS.at(-1);
  for (const change of changes) change.period = of(change.date);
  const names = new Set(dates.map(of));
  // A commit's date can be anything, so empty periods are added only when there is room for them.
  if (bars(days) < MOST_PERIODS) {
    for (let time = first; time < last; time += Math.ceil(days / 2) * DAY) names.add(of(isoDay(time)));
  }
  return { unit, names: [...names].sort() };
}
