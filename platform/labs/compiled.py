"""For the few queries that every request makes. Writing and planning one takes five times as long as running it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from django.db import connection
from django.db.backends.utils import CursorWrapper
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
    """A query that is written and planned once. Each call reads its rows afresh, with those of `select_related`."""

    def __init__(self, rows: QuerySet[M]) -> None:
        self._rows = rows.order_by()
        self._prepared_on: WeakSet[object] = WeakSet()

    def __call__(self, **values: int | str) -> list[M]:
        sql, parameters, read = self._plan
        arguments = [values[each.name] if isinstance(each, Given) else each for each in parameters]
        with connection.cursor() as cursor:
            is_postgres = cursor.db.vendor == "postgresql"  # SQLite's driver keeps its plans unasked.
            cursor.execute(self._prepared(cursor, sql, len(arguments)) if is_postgres else sql, arguments)
            return read(cursor.fetchall())

    def _prepared(self, cursor: CursorWrapper, sql: str, count: int) -> str:
        name = f"compiled_{id(self)}"
        if cursor.connection not in self._prepared_on:
            cursor.execute(f"PREPARE {name} AS " + sql % tuple(f"${number + 1}" for number in range(count)))
            self._prepared_on.add(cursor.connection)
        return f"EXECUTE {name}({', '.join(['%s'] * count)})"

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
