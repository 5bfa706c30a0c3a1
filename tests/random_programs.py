"""Random small programs with a marker in every block, and the markers that Python really runs."""

import random

PRELUDE = """\
import zlib

class Box:
    def __init__(self, n):
        self.n = n
        self.log = []

    def bump(self, by=1):
        self.n += by
        self.log.append(by)
        return self.n

def half(n):
    if n % 2:
        raise ValueError(n)
    return n // 2

def blur(n):
    return zlib.crc32(bytes([n % 7])) % 3

"""
NUMBERS = ["a", "b", "box.n", "len(xs)", "len(box.log)", "sum(xs)", "table.get(a, 0)", "box.bump()", "1", "2"]
RISKY = ["half(a)", "table[b]", "xs[1]"]  # These may raise.
OPAQUE = ["blur(a)", "blur(box.n)"]  # A dry run can't work these out.


class Writer:
    def __init__(self, seed, is_opaque):
        self.random = random.Random(seed)
        self.numbers = NUMBERS + OPAQUE * 2 * is_opaque

    def function(self, name):
        start = [f"def {name}(a, b):", "    box, xs, table = Box(a), [b], {1: 2}"]
        return [*start, *indented(self.block(depth=0, in_loop=False) + self.block(depth=0, in_loop=False))]

    def block(self, depth, in_loop):
        lines = ["MARK"]
        for _ in range(self.random.randint(1, 2)):
            is_compound = self.random.random() < (0.8, 0.4, 0)[depth]
            lines += self.compound(depth + 1, in_loop) if is_compound else [self.simple()]
        if depth and self.random.random() < 0.3:
            lines.append(self.random.choice(["return a", "raise KeyError(a)", *["break", "continue"] * in_loop]))
        return lines

    def simple(self):
        form = self.random.choice(["a = {}", "b += {}", "xs.append({})", "box.n = {}", "table[a] = {}", "box.bump({})"])
        return form.format(self.number())

    def number(self):
        return self.random.choice(self.numbers)

    def condition(self):
        form = self.random.choice(["{} > {}", "{} == {}", "not {} or {} > 2", "{} and {} in xs", "{} in (0, {})"])
        return form.format(self.number(), self.number())

    def compound(self, depth, in_loop):
        def arm(header, is_loop=in_loop):
            return [header, *indented(self.block(depth, is_loop))]

        match self.random.choice(["if", "if", "for", "try", "match"]):
            case "if":
                return arm(f"if {self.condition()}:") + arm("else:")
            case "for":
                return arm(f"for b in range({self.number()} % 3):", is_loop=True)
            case "try":
                attempt = ["try:", *indented([f"a = {self.random.choice(RISKY)}", *self.block(depth, in_loop)])]
                return attempt + arm("except ValueError:") + arm("except LookupError:")
        return [f"match {self.number()}:", *indented(arm("case 0 | 1:") + arm("case 2:") + arm("case _:"))]


def indented(lines):
    return ["    " + line for line in lines]


def source(lines, marker):
    """`marker` is a statement, in which {} stands for its line."""
    first = PRELUDE.count("\n") + 1
    return PRELUDE + "".join(line.replace("MARK", marker.format(at)) + "\n" for at, line in enumerate(lines, first))


def really_run(lines, name, arguments):
    """The lines of the markers that a call runs, and whether it raises."""
    marked = set()
    namespace = {"marked": marked}
    exec(source(lines, "marked.add({})"), namespace)
    try:
        namespace[name](*arguments)
    except KeyError:
        return marked, True
    return marked, False
