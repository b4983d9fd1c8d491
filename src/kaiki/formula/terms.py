"""What a formula's tree means as a linear model: R's algebra of terms, its order and its treatment coding."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from kaiki.errors import UsageError
from kaiki.formula.design import MOST_COLUMNS, Design, Piece, check_degree, label, power_name
from kaiki.formula.expression import arithmetic, names, number_value, substitute
from kaiki.formula.syntax import Node, parse, walk
from kaiki.tables.table import Table

Term = frozenset[Node]  # the atoms that it multiplies; the intercept has none


class _Meaning(NamedTuple):
    """An atom: a category's number, or the (name, variables) of each column that it stands for."""

    name: str
    category: int | None = None
    columns: Sequence[tuple[str, tuple[int, ...]]] = ()


def formula_design(formula: str, table: Table, taken: Sequence[str] = ()) -> Design:
    """`taken` are columns with another role, such as weights, which `.` leaves out."""
    tree = parse(formula, table.names)
    if tree.op != "~":
        raise UsageError("linear.not_a_formula", formula=formula[:80])
    response = numeric_tree(tree.args[0], table)
    others = [Node("name", text=name) for name in table.names if name not in {*taken, *names(response)}]
    algebra = _Algebra(table, others)
    terms = algebra.expand(tree.args[1], {Term(): None})
    intercept = Term() in terms
    ordered = sorted((term for term in terms if term), key=len)
    return _Builder(table, algebra.order, intercept).design(ordered, response)


def numeric_tree(node: Node, table: Table) -> Node:
    """An expression ready to evaluate, with each name spelled as the table spells it."""
    tree = arithmetic(node, table.names)
    if not names(tree):
        raise node.place.error("linear.no_column_in_term")
    return _respelled(tree, table)


def _respelled(tree: Node, table: Table) -> Node:
    return substitute(tree, {name: Node("name", text=table.find(name)) for name in names(tree)})


class _Algebra:
    def __init__(self, table: Table, others: Sequence[Node]) -> None:
        self.table, self.others = table, others
        self.order: dict[Node, int] = {}
        """Each atom's rank by first appearance, which orders the parts of a name."""

    def expand(self, node: Node, terms: dict[Term, None] | None = None) -> dict[Term, None]:
        """Adds a node's terms to an ordered set."""
        terms = {} if terms is None else terms
        if node.op == "+":
            for argument in node.args:
                self.expand(argument, terms)
        elif node.op == "number" or (node.op == "neg" and node.args[0].op == "number"):
            number = node.args[0] if node.args else node
            if number_value(number) not in (0, 1):
                raise node.place.error("linear.number_in_formula")
            terms[Term()] = None
            if bool(number_value(number)) == (node.op == "neg"):
                del terms[Term()]
        elif node.op == "neg":
            for term in self.expand(node.args[0]):
                terms.pop(term, None)
        elif node.op in ("*", ":"):
            terms |= self._crossed(node)
        else:
            for atom in self.others if node.op == "." else [self._atom(node)]:
                self.order.setdefault(atom, len(self.order))
                terms[Term([atom])] = None
        return terms

    def _crossed(self, node: Node) -> dict[Term, None]:
        if any(side.op == "number" for side in node.args):
            raise node.place.error("linear.number_in_formula")
        left, right = (self.expand(side) for side in node.args)
        if len(left) * len(right) > MOST_COLUMNS:
            raise UsageError("linear.too_many_columns", count=len(left) * len(right), limit=MOST_COLUMNS)
        crossed = dict.fromkeys(a | b for a in left for b in right)
        return left | right | crossed if node.op == "*" else crossed

    def _atom(self, node: Node) -> Node:
        if node.op == "/":
            raise node.place.error("linear.slash_in_formula", term=str(node))
        if node.op == "^" and node.args[0].op in ("+", ".", "*", ":"):
            inner = str(node.args[0])
            raise node.place.error("linear.ambiguous_power", term=str(node), crossed=f"({inner})*({inner})")
        columns = {part.text for part in walk(node) if part.op == "name"}
        constants = {"pi", "π", "e"}.difference(self.table.names)
        found = {name: Node("name", text=self.table.find(name)) for name in columns - constants}
        return substitute(node, found)


class _Builder:
    def __init__(self, table: Table, order: dict[Node, int], intercept: bool) -> None:
        self.table, self.order, self.intercept = table, order, intercept
        self.variables: dict[Node, int] = {}
        self.categories: dict[str, int] = {}

    def design(self, terms: Sequence[Term], response: Node) -> Design:
        pieces: dict[object, Piece] = {}
        stands_for_intercept = not self.intercept
        for position, term in enumerate(terms):
            atoms = sorted(term, key=self.order.__getitem__)
            meanings = [self._meaning(atom) for atom in atoms]
            contrasts = []
            for atom, meaning in zip(atoms, meanings):
                if meaning.category is None:
                    continue
                # R's rule: a level can be the baseline only if the term without the category came earlier.
                rest = term - {atom}
                if not stands_for_intercept and (not rest or any(rest <= other for other in terms[:position])):
                    contrasts.append(meaning.category)
                stands_for_intercept = False
            for piece in _pieces(meanings, tuple(contrasts)):
                pieces.setdefault((piece.factors, frozenset(piece.categories)), piece)
        return Design([*self.variables, response], list(self.categories), list(pieces.values()), self.intercept)

    def _meaning(self, atom: Node) -> _Meaning:
        call = atom.text if atom.op == "call" else ""
        if call in ("C", "factor") or (atom.op == "name" and self._is_category(atom.text)):
            column = atom.args[0] if call and len(atom.args) == 1 else atom
            if column.op != "name":
                raise atom.place.error("linear.category_needs_column")
            return _Meaning(label(atom), self.categories.setdefault(column.text, len(self.categories)))
        if call == "poly":
            degree = _whole_number(atom.args[1]) if len(atom.args) == 2 else None
            if not degree:
                raise atom.place.error("linear.poly_needs_degree")
            base = numeric_tree(atom.args[0], self.table)
            name = label(base) if base.op in ("name", "call") else f"({base})"
            powers = [(power_name(name, k), self._factors(base) * k) for k in range(1, degree + 1)]
            return _Meaning(str(atom), None, powers)
        tree = numeric_tree(atom, self.table)
        simple_power = atom.op == "^" and atom.args[0].op == "name" and _whole_number(atom.args[1])
        name = power_name(atom.args[0].text, simple_power) if simple_power else label(atom)
        return _Meaning(name, None, [(name, self._factors(tree))])

    def _is_category(self, column: str) -> bool:
        return self.table.kind(column) == "text" or self.table.categories(column) is not None

    def _factors(self, tree: Node) -> tuple[int, ...]:
        """Products and whole powers are left to the kernel, which forms them in double-double."""
        if tree.op == "^" and names(tree.args[0]) and (power := _whole_number(tree.args[1])):
            factors = self._factors(tree.args[0])
            check_degree(len(factors) * power)
            return factors * power
        if tree.op == "*" and all(names(side) for side in tree.args):
            return self._factors(tree.args[0]) + self._factors(tree.args[1])
        return (self.variables.setdefault(tree, len(self.variables)),)


def _pieces(meanings: Sequence[_Meaning], contrasts: tuple[int, ...]) -> list[Piece]:
    term = ":".join(meaning.name for meaning in meanings)
    choices: list[Sequence[tuple[str | int, tuple[int, ...]]]] = [
        meaning.columns if meaning.category is None else [(meaning.category, ())] for meaning in meanings
    ]
    if (count := math.prod(map(len, choices))) > MOST_COLUMNS:
        raise UsageError("linear.too_many_columns", count=count, limit=MOST_COLUMNS)
    picks = (backwards[::-1] for backwards in product(*reversed(choices)))
    return [
        Piece(term, tuple(part for part, _ in pick), tuple(sorted(v for _, own in pick for v in own)), contrasts)
        for pick in picks
    ]


def _whole_number(node: Node) -> int | None:
    if node.op != "number" or not number_value(node).is_integer():
        return None
    check_degree(int(number_value(node)))
    return int(number_value(node))
