"""A notebook's definitions, as a driver sees them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Answers:
    namespace: dict[str, Any]
    problems: dict[str, str] = field(default_factory=dict)  # Why a name is missing, where that is known.
    # For each definition that the grader has replaced with a substitute, the student's own version, or None.
    substitutes: dict[str, Any] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Any:
        if name not in self.namespace:
            raise NameError(f"name {name!r} is not defined", name=name)
        return self.namespace[name]

    def has(self, definition: str) -> bool:
        """Whether the notebook itself defines "function" or "Class.method": the course's base classes do not count."""
        name, _, method = definition.partition(".")
        if not method:
            return name in self.namespace
        bases = getattr(self.namespace.get(name), "__mro__", (object,))[:-1]
        return any(method in vars(base) for base in bases if not base.__module__.startswith("rlcourse."))

    def instance(self, name: str, *arguments: Any, **state: Any) -> Any:
        """Build an object as far as its constructor gets, then give it the `state` that the lesson specifies.

        A broken constructor then costs its own exercise, and none of those about the other methods.
        """
        owner = self[name]
        instance = object.__new__(owner)
        with suppress(Exception):
            instance.__init__(*arguments)
        vars(instance).update(state)
        return instance

    @contextmanager
    def replacing(self, **values: Any) -> Iterator[None]:
        """Set notebook globals for the length of a `with` block."""
        before = {name: self.namespace[name] for name in values if name in self.namespace}
        self.namespace.update(values)
        try:
            yield
        finally:
            for name in values:
                self.namespace.pop(name, None)
            self.namespace.update(before)
