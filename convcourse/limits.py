"""What an answer may use. It is the same in a notebook, in `convcourse check` and at grading."""

# For one part's visible inputs, and again for its unseen ones: of work, and as long again asleep.
SECONDS = 10
MEMORY = 1 << 30  # bytes of address space, beyond what Python and torch already hold


def overrun(limit: float, working: float, asleep: float) -> str:
    """The end of the sentence "Your code ...", or "" while it is within the limit."""
    if working > limit:
        return f"used over {limit:g} s of processor time; look for an endless loop, or a slow one"
    if asleep > limit:
        return f"slept or waited for over {limit:g} s"
    return ""


def warnings_for(seconds: float, limit: float) -> list[str]:
    if not limit / 2 < seconds <= limit:
        return []
    return [
        f"One part took {seconds:.1f} s here, and the limit is {limit:g} s. The grader's computer "
        "may be slower than yours, so make your code faster if you can."
    ]
