"""The cases that belong together, and so are never split between training and testing: subjects and copies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lvqstudio.data.column import Column
from lvqstudio.data.copies import originals
from lvqstudio.data.roles.stems import subjects_of
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import coded
from lvqstudio.engine.arrays import Indices

_LARGEST_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Groups:
    codes: Indices | None  # each case's group; None if every case stands alone
    originals: Indices | None  # the first case of which each is a copy; None if there are no copies

    @classmethod
    def of(cls, cases: Table, features: Sequence[Column], labels: Indices, group: Column | None) -> "Groups":
        firsts = originals(cases, features, labels)
        if group is None:
            return cls(firsts, firsts)
        subjects = subject_codes(group)
        if cases.frames and cases.frames.layout.window:  # a recording stays whole, even if it has no subject
            recordings = coded(cases.column(cases.frames.layout.sequence or ""))[0]
            subjects = np.where(subjects < 0, -1 - recordings.astype(np.intp), subjects)
        if firsts is None:
            return cls(subjects, None)
        joined = _joined(np.unique(subjects, return_inverse=True)[1], firsts)
        # Where all subjects were given the same items, say, copies tie them all together and none could be tested.
        largest = max(np.unique(subjects, return_counts=True)[1].max(), _LARGEST_SHARE * len(subjects))
        return cls(joined if np.bincount(joined).max() <= largest else subjects, firsts)


def subject_codes(column: Column) -> Indices:
    codes = subjects_of(column)[0].astype(np.intp)
    return np.where(codes < 0, -1 - np.arange(len(codes)), codes)  # a row with no subject stands alone


def _joined(subjects: Indices, firsts: Indices) -> Indices:
    """Subjects that share a copy are one group."""
    if (subjects == subjects[firsts]).all():
        return subjects
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(firsts), bool), (subjects, subjects[firsts])), shape=(subjects.max() + 1,) * 2)
    return np.asarray(csgraph.connected_components(links, directed=False)[1], np.intp)[subjects]
