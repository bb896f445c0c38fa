"""What a verdict forgives and a training reward must not: a spoilt page, and a mark that is not the one asked for."""

from babygen_eval.judges.strict.grading import Grade, Grader

__all__ = ["Grade", "Grader"]
