"""Checks of students' answers. These are the names that an assignment's declaration uses."""

from convcourse.checks.compare import Complaint, compare
from convcourse.checks.draw import Draw
from convcourse.checks.exercise import Case, Exercise, Mistake, NoLoop, Part, Trial, contract
from convcourse.checks.guards import AUTOGRAD, CONVOLUTION, HESSIAN, POOLING, Ban
from convcourse.checks.mistakes import complains, fails_when, gives, raises, shows

__all__ = [
    "AUTOGRAD",
    "CONVOLUTION",
    "HESSIAN",
    "POOLING",
    "Ban",
    "Case",
    "Complaint",
    "Draw",
    "Exercise",
    "Mistake",
    "NoLoop",
    "Part",
    "Trial",
    "compare",
    "complains",
    "contract",
    "fails_when",
    "gives",
    "raises",
    "shows",
]
