"""Steps for a table of spectra."""

from dataclasses import dataclass, replace

from lvqstudio.data.column import Kind, Role
from lvqstudio.data.table import Step, Table
from lvqstudio.data.values.axis import unit_named_in
from lvqstudio.data.values.bands import FEWEST_IN_ONE_UNIT, BandAxis
from lvqstudio.data.values.numbers import number_text
from lvqstudio.errors import InputError
from lvqstudio.phrases import counted


def table_axis(table: Table) -> BandAxis | None:
    """Of all the bands, whether or not they are features."""
    return BandAxis.of([c.name if c.kind is Kind.NUMERIC else "" for c in table.columns], table.conventions.axis_unit)


@dataclass(frozen=True)
class LeaveOutRegion(Step):
    """Ignore the bands from one position to another, both included."""

    first: float
    last: float

    @property
    def title(self) -> str:
        return f"Leave out the region from {number_text(self.first)} to {number_text(self.last)}"

    def for_model(self, table: Table) -> None:
        return None  # a model asks only for the bands that it uses

    def __call__(self, table: Table) -> Table:
        if (axis := table_axis(table)) is None:
            raise InputError(f"The columns of {table.name} are not named by positions on an axis.")
        low, high = sorted((self.first, self.last))
        bands = zip((table.columns[at] for at in axis.places), axis.positions.tolist(), strict=True)
        used = {column: position for column, position in bands if column.role is Role.FEATURE}
        inside = [column for column, position in used.items() if low <= position <= high]
        if not inside:
            raise InputError(f"No band that is in use lies in that region. The spectra cover {axis.extent}.")
        if len(used) - len(inside) < FEWEST_IN_ONE_UNIT:
            raise InputError(f"That would leave fewer than {FEWEST_IN_ONE_UNIT} bands. Choose a narrower region.")
        region = axis.text(used[inside[0]], used[inside[-1]])
        change = f"the region {region} ({counted(len(inside), 'bands')}) was left out"
        return table.with_columns(column.as_role(Role.IGNORED) for column in inside).having(change)


@dataclass(frozen=True)
class SetAxisUnit(Step):
    """Name the unit of the positions by which the bands are named. They stay as they are."""

    unit: str

    @property
    def title(self) -> str:
        return f"Unit of the axis: {unit_named_in(self.unit) or self.unit or 'none'}"

    def for_model(self, table: Table) -> None:
        return None  # a model has it among the conventions

    def __call__(self, table: Table) -> Table:
        unit = unit_named_in(self.unit) or self.unit
        return replace(table, conventions=replace(table.conventions, axis_unit=unit))
