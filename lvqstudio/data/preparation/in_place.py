"""The steps that change the values of columns, each from its own alone."""

from lvqstudio.data.table import Step


class ColumnStep(Step):
    name: str

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def writes(self) -> tuple[str, ...]:
        return (self.name,)


class ColumnsStep(Step):
    columns: tuple[str, ...]

    @property
    def reads(self) -> tuple[str, ...]:
        return self.columns

    @property
    def writes(self) -> tuple[str, ...]:
        return self.columns
