"""Which names are vectors or matrices, and which of their lengths must agree."""

from collections.abc import Iterable
from itertools import pairwise

from symbayes.checker.knowledge import letters
from symbayes.expr import tree
from symbayes.expr.build import ONE, factors_of, rational
from symbayes.expr.tree import Call, Index, Name, Node

Axis = tuple[str, int] | str
"""An axis of a name, or the name of a length."""
Shape = tuple[Axis | None, ...] | None
"""() is a number. A row vector is (None, axis). None is a shape that is not known."""

_OF_VECTORS = ("mean", "median", "sum", "prod", "count", "norm", "norm1", "softmax", "dot")
_VECTOR_FAMILIES = {"Dirichlet": (0,), "Multinomial": (1,), "MultivariateNormal": (0,), "Categorical": (0,)}


class Shapes:
    def __init__(self) -> None:
        self.ranks: dict[str, int] = {}
        self.indexed: set[str] = set()
        self.index_letters: set[str] = set()
        self._parent: dict[Axis, Axis] = {}
        self._sizes: dict[Axis, Node] = {}
        self._limits: dict[Node | None, set[Node]] = {}
        """The upper limits that each index has been given."""
        self._unlimited: dict[Axis, Node | None] = {}

    def learn(self, groups: Iterable[tuple[Node, ...]]) -> None:
        """Each group holds sides that are said to be equal."""
        groups = list(groups)
        for part in (part for group in groups for side in group for part in tree.walk(side)):
            self.seed(part)
        for _ in range(4):
            before = dict(self.ranks)
            for group in groups:
                self._alike(group)
            if self.ranks == before:
                break
        for axis, index in self._unlimited.items():
            if len(limits := self._limits.get(index, ())) == 1:
                self._size(axis, *limits)

    def declare(self, name: str, *sizes: Node) -> None:
        self.ranks[name] = max(self.rank(name), len(sizes))
        for axis, size in enumerate(sizes):
            self._size((name, axis), size)

    def share(self, name: str, other: str) -> None:
        """Give another name this one's shape."""
        self.ranks[other] = self.rank(name)
        self.indexed |= {other} if name in self.indexed else set()
        for axis in range(self.rank(name)):
            self._join((name, axis), (other, axis))

    def rank(self, name: str) -> int:
        return self.ranks.get(name, 0)

    def length(self, axis: Axis) -> Node | Axis:
        """The formula for an axis's length or, failing that, the axis that stands for all those like it."""
        root = self._root(axis)
        return self._sizes.get(root, root)

    def counts(self) -> set[str]:
        return set(tree.names_in(*self._sizes.values()))

    def _root(self, axis: Axis) -> Axis:
        while axis in self._parent:
            axis = self._parent[axis]
        return axis

    def _join(self, first: Axis | None, second: Axis | None) -> None:
        if first is None or second is None:
            return
        one, other = self._root(first), self._root(second)
        if one != other and not (one in self._sizes and other in self._sizes):
            if other in self._sizes:
                one, other = other, one
            self._parent[other] = one

    def _size(self, axis: Axis, size: Node) -> None:
        root = self._root(axis)
        if root not in self._sizes or (rational(self._sizes[root]) and isinstance(size, Name)):
            self._sizes[root] = size

    def _raise(self, node: Node, rank: int) -> None:
        """Make the likeliest name in the node a vector (rank 1) or a matrix (rank 2)."""
        match node:
            case Name(name) if name not in self.index_letters:
                self.ranks.setdefault(name, rank)
            case Index(Name(name), (_,)) if rank == 1 and not letters.is_scale_like(name):
                self.ranks[name] = 2
            case tree.Neg(inner) | tree.Div(inner, _) | tree.Reduction(_, inner):
                self._raise(inner, rank)
            case tree.Pow(base, _) if rank == 2:
                self._raise(base, rank)
            case tree.Add(terms):
                for term in terms:
                    self._raise(term, rank)
            case tree.Mul(factors) if tree.Constant("I") not in factors:
                *earlier, last = factors
                for factor in earlier:
                    self._raise_capital(factor)
                if not self._is_scalar_like(last) and (rank == 2 or len(self.shape(node) or ()) != 1):
                    self._raise(last, rank)

    def _is_scalar_like(self, node: Node) -> bool:
        return all(letters.is_scale_like(name) for name in tree.names_in(node))

    def _raise_capital(self, node: Node) -> bool:
        """Among vectors, a capital is a matrix."""
        base = node.base if isinstance(node, tree.Pow) else node
        if isinstance(base, Name) and letters.is_capital(base.text) and not letters.is_size_like(base.text):
            self._raise(base, 2)
            return True
        return False

    def _raise_by_case(self, node: Node) -> None:
        terms = node.terms if isinstance(node, tree.Add) else (node,)
        lasts = [factors_of(term.operand if isinstance(term, tree.Neg) else term)[-1] for term in terms]
        names = [tree.names_in(last)[:1] for last in lasts]
        self._raise(node, 2 if all(letters.is_capital(n) for name in names for n in name) else 1)

    def seed(self, node: Node) -> None:
        match node:
            case Index(Name(name), indices):
                self.indexed.add(name)
                self.ranks[name] = max(self.rank(name), len(indices))
                self.index_letters.update(
                    i.text for i in indices if isinstance(i, Name) and i.text in "ijklt"
                )
            case Call("transpose", (inner,)):
                self._raise_by_case(inner)
            case Call("det" | "trace", (inner,)):
                self._raise(inner, 2)
            case Call("max" | "min", (Name() as inner,)):
                self._raise(inner, 1)
            case Call(name, args) if name in _OF_VECTORS:
                for arg in args:
                    if name in ("mean", "sum") and isinstance(arg, Name):
                        self.indexed.add(arg.text)
                    if name != "dot" or not isinstance(arg, Name) or not letters.is_capital(arg.text):
                        self._raise(arg.base if isinstance(arg, tree.Pow) else arg, 1)
            case tree.Dist(family, args, point) if family in _VECTOR_FAMILIES:
                for arg in (args[place] for place in _VECTOR_FAMILIES[family] if place < len(args)):
                    self._raise(arg, 1)
                if point is not None and family != "Categorical":
                    self._raise(point, 1)

    def _alike(self, nodes: tuple[Node, ...]) -> Shape:
        shapes = [self.shape(node) for node in nodes]
        known = next((shape for shape in shapes if shape), None)
        if known is None:
            return None if None in shapes else ()
        for node, shape in zip(nodes, shapes, strict=True):
            if shape == () and None not in known and not self._is_sample(known):
                self._raise(node, len(known))
            elif shape and len(shape) == len(known):
                for one, other in zip(shape, known, strict=True):
                    self._join(one, other)
        return known

    def _is_sample(self, shape: tuple[Axis | None, ...]) -> bool:
        """A bare x beside xᵢ is often one observation, so x − μ does not make μ a vector."""
        axis = shape[0]
        return len(shape) == 1 and isinstance(axis, tuple) and axis[0] in self.indexed and axis[1] == 0

    def shape(self, node: Node) -> Shape:
        match node:
            case Name(name):
                return tuple((name, axis) for axis in range(self.rank(name)))
            case Index(base, indices):
                return (self.shape(base) or ())[len(indices) :]
            case tree.Add(terms):
                return self._alike(terms)
            case tree.Neg(inner):
                return self.shape(inner)
            case tree.Div(top, bottom):
                self.shape(bottom)
                return self.shape(top)
            case tree.Mul(factors):
                return self._product(factors, node.spaced)
            case tree.Pow(base, exponent):
                self.shape(exponent)
                return self._square(self.shape(base))
            case Call("transpose", (inner,)):
                shape = self.shape(inner)
                if shape and len(shape) == 1:
                    return (None, shape[0])
                return shape and tuple(axis for axis in reversed(shape) if axis is not None)
            case Call("det" | "trace" | "abs", (inner,)):
                shape = self._square(self.shape(inner))
                return shape if shape and len(shape) == 1 else ()
            case Call("dot", (left, right)):
                self._join((self.shape(left) or (None,))[-1], (self.shape(right) or (None,))[0])
                return None
            case tree.Reduction(_, body):
                self._ranges(node)
                return self.shape(body)
            case tree.Derivative(body, variable, order):
                inner_shape, by = self.shape(body), self.shape(variable)
                return inner_shape if by == () else by if order == 1 and not inner_shape else None
            case tree.Dist():
                self._distribution(node)
                return ()
        for child in tree.children(node):
            self.shape(child)
        return () if isinstance(node, tree.Num | Call) else None

    def _square(self, shape: Shape) -> Shape:
        if shape and len(shape) == 2:
            self._join(*shape)
        return shape

    def _product(self, factors: tuple[Node, ...], spaced: bool) -> Shape:
        for factor, following in pairwise(factors):
            before, after = self.shape(factor), self.shape(following)
            if before and len(before) == 2 and after == () and not self._is_scalar_like(following):
                self._raise_by_case(following)
            elif before == () and after and (len(after) == 2 or not self._is_sample(after)):
                self._raise_capital(factor)
        result: Shape = ()
        for shape in map(self.shape, factors):
            if not result or not shape:
                result = result or shape or ()
            elif len(result) == 1 and len(shape) == 2:
                result = (result[0], shape[1])
            else:
                self._join(result[-1], shape[0])
                result = result[:-1] + shape[1:] if len(result) == 2 or spaced else result
                result = () if result == (None,) else result
        return result

    def _ranges(self, node: tree.Reduction) -> None:
        axes = [
            (part.base.text, axis)
            for part in tree.walk(node.body)
            if isinstance(part, Index) and isinstance(part.base, Name)
            for axis, index in enumerate(part.indices)
            if index == node.index
        ]
        if node.index is not None and axes:
            self.index_letters.add(node.index.text)
        for axis in axes:
            high = node.high
            whole_range = isinstance(high, tree.Num) or (
                isinstance(high, Name) and high.text not in self.index_letters
            )
            if high is not None and whole_range and node.low == ONE:
                self._size(axis, high)
                self._limits.setdefault(node.index, set()).add(high)
            elif high is None:
                self._unlimited[axis] = node.index
            self._join(axes[0], axis)

    def _distribution(self, node: tree.Dist) -> None:
        shapes = [self.shape(arg) for arg in node.args]
        if node.point is None or not node.args:
            return
        point = self.shape(node.point)
        if node.family in ("Normal", "MultivariateNormal", "NormalGamma") and len(shapes) >= 2:
            spread = node.args[1]
            names = tree.names_in(spread)
            if (tree.Constant("I") in tree.walk(spread) or any(map(letters.is_covariance_like, names))) and (
                any(letters.letter(name) == "Sigma" for name in names) or point or shapes[0]
            ):
                self._raise(spread, 2)
                self._raise(node.point.items[0] if isinstance(node.point, tree.Vector) else node.point, 1)
                self._raise(node.args[0], 1)
            if point and len(point) == 1:
                self._join(point[0], (shapes[0] or (None,))[0])
                self._join(point[0], (self._square(shapes[1]) or (None,))[0])
        elif node.family in ("Dirichlet", "Multinomial") and point:
            self._join(point[-1], (shapes[-1] or (None,))[0])
