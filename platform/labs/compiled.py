"""For the few queries that every request makes. Django takes longer to write their SQL than the database to run it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.query import get_related_populators

M = TypeVar("M", bound=Model)


class Given(Expression):
    """Stands in a filter for a text or a number that is given each time the query runs."""

    def __init__(self, name: str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class Compiled(Generic[M]):
    """A query whose SQL is written once. Its rows are read afresh on every call, with those of `select_related`."""

    def __init__(self, rows: QuerySet[M]) -> None:
        self._rows = rows.order_by()

    def __call__(self, **values: int | str) -> list[M]:
        sql, parameters, read = self._plan
        with connection.cursor() as cursor:
            cursor.execute(sql, [values[each.name] if isinstance(each, Given) else each for each in parameters])
            return read(cursor.fetchall())

    @cached_property
    def _plan(self) -> tuple[str, list[Any], Callable[[list[Any]], list[M]]]:
        model, alias = self._rows.model, self._rows.db
        compiler: Any = self._rows.all().query.get_compiler(alias)
        sql, parameters = compiler.as_sql()
        columns = [column for column, *_ in compiler.select]
        own_names = [columns[at].target.attname for at in compiler.klass_info["select_fields"]]
        converters = compiler.get_converters(columns)
        relations = get_related_populators(compiler.klass_info, compiler.select, alias)  # type: ignore[call-arg]

        def instance(row: list[Any]) -> M:
            found = model.from_db(alias, own_names, row[: len(own_names)])
            for relation in relations:
                relation.populate(row, found)
            return found

        return sql, parameters, lambda rows: list(map(instance, compiler.apply_converters(rows, converters)))
