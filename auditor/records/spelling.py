"""What a mistyped name was meant to be."""

from collections.abc import Collection
from difflib import get_close_matches

LIKENESS = 0.8


def closest(word: str, choices: Collection[str]) -> str | None:
    by_folded = {choice.casefold(): choice for choice in choices}
    matches = get_close_matches(word[:200].strip().casefold(), by_folded, n=1, cutoff=LIKENESS)
    return by_folded[matches[0]] if matches else None


def suggesting(word: str, choices: Collection[str], otherwise: str) -> str:
    holding = [choice for choice in choices if word.casefold() in choice.casefold()]
    meant = holding[0] if len(holding) == 1 else closest(word, choices)
    return f"Did you mean {meant}?" if meant else otherwise
