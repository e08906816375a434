"""Writing a class one method, and one notebook cell, at a time."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def method_of(owner: type) -> Callable[[Function], Function]:
    """Make the function below a method of `owner`, as if it were written in the class's body."""

    def attach(function: Function) -> Function:
        function.__qualname__ = f"{owner.__name__}.{function.__name__}"
        setattr(owner, function.__name__, function)
        return function

    return attach
