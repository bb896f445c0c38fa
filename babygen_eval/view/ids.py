"""The page names a row by a digest, and so never sends a path."""

import hashlib

from babygen_eval.store.rows import LocatedRow


def row_id(located: LocatedRow) -> str:
    return short_digest(located.model, located.round, located.row.task_id)


def short_digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]
