"""The choice of test behind significance letters. A study holds it, so it loads without SciPy."""

from dataclasses import dataclass

from palate.errors import InputError

PAIR_TESTS, CONFIDENCES = {"tukey": "Tukey's HSD", "lsd": "Fisher's LSD"}, (95, 90)


@dataclass(frozen=True)
class Letters:
    """The test of every pair of means: Tukey's HSD or Fisher's LSD, at a confidence in percent."""

    test: str = "tukey"
    confidence: int = 95

    def __post_init__(self) -> None:
        if self.test not in PAIR_TESTS or self.confidence not in CONFIDENCES:
            raise InputError('Letters are by the test "tukey" or "lsd", at a confidence of 90 or 95.')

    def __str__(self) -> str:
        return f"{PAIR_TESTS[self.test]} at {self.confidence}%"

    @property
    def level(self) -> float:
        return (100 - self.confidence) / 100
