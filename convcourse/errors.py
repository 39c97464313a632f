"""The error that the commands print as one sentence, with no traceback."""


class CourseError(Exception):
    """Something that the user can mend. The message names the cause and the cure."""
