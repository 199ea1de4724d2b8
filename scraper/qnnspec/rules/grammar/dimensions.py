"""Sentences on ranks, dimensions, axes and broadcasting."""

from qnnspec.model.expression import (
    Expr,
    Name,
    all_of,
    any_of,
    call,
    dimension,
    equal,
    implies,
    loop,
    negate,
    rewrite,
    tensor,
)
from qnnspec.rules.grammar.clauses import ELEMENT, elements_are
from qnnspec.rules.grammar.kinds import (
    BE,
    CANNOT,
    CLAUSE,
    CONDITION,
    FEATURE,
    MUST,
    REQUIREMENT,
    SENTENCE,
    Predicate,
    listed,
    require,
)
from qnnspec.rules.notation import parse
from qnnspec.rules.scope import EACH, INDEX, Scope

_ROLE = r"(?:sparse |first |second |third )?(?P<role>input|o[un]t?put|index|weight)s?"


def _ranked(s: Scope, role: str | None) -> Expr:
    """Whose rank a cell limits. "Input rank" is often copied into an output's column."""
    if role and role.lower().startswith("o") and not s.operand.startswith("out["):
        return call("rank", tensor("out", 0))
    return call("rank", s.own_tensor)


@CLAUSE(
    rf"(?P<end>max|min)(?:imum)? (?:supported )?(?:{_ROLE} )?(?:of )?rank(?: supported)?(?: is| of|:)? (?P<limit>\d+)"
)
def _rank_limit(s: Scope, end: str, role: str | None, limit: str) -> Expr:
    return call("<=" if end.lower() == "max" else ">=", _ranked(s, role), int(limit))


@SENTENCE(
    rf"{{requirement}}\.? \(?except (?:for )?{{condition}},? (?:which )?supports? (?:{_ROLE} )?rank (?P<limit>\d+)\)?"
)
def _higher_rank(s: Scope, usual: Expr, exception: Expr, role: str | None, limit: str) -> Expr:
    """In an exception to a greatest rank, "support rank 5" raises that rank."""
    higher = call("<=", _ranked(s, role), int(limit))
    return all_of(implies(exception, higher), implies(negate(exception), usual))


@CLAUSE(rf"{_ROLE} (?:of |with )?rank(?: {BE} | ?){{predicate}}")
def _role_rank(s: Scope, predicate: Predicate, role: str) -> Expr:
    return predicate(_ranked(s, role))


@CLAUSE(rf"(?:{_ROLE} of )?(?P<ranks>\d+D(?:(?:,| or|, or| and) \d+D)*)(?: inputs?| tensors?)?")
def _dimensional(s: Scope, role: str | None, ranks: str) -> Expr:
    return any_of(*(equal(_ranked(s, role), int(item[:-1])) for item in listed(ranks)))


@CLAUSE(rf"{MUST} have (?:a )?rank {{predicate}}", r"rank (?=\d){predicate}")
def _has_rank(s: Scope, predicate: Predicate) -> Expr:
    return predicate(call("rank", s.own_tensor))


@REQUIREMENT(
    f"(?:{MUST} (?:be|have) )?(?:the )?same (?P<what>rank|shape) as {{tensor}}",
    f"(?P<what>rank|shape) {BE} (?:equal to|the same as) (?:that of )?{{tensor}}",
)
def _same_extent(s: Scope, other: Expr, what: str) -> Expr:
    return equal(call(what.lower(), s.subject), call(what.lower(), other))


@REQUIREMENT(r"rank = (?P<rank>\d+) or rank <= (?P<most>\d+) squeeze?able to (?P=rank)d")
def _squeezable(s: Scope, rank: str, most: str) -> Expr:
    own = call("rank", s.subject)
    kept = call("-", own, call("occurrences", call("shape", s.subject), 1))
    return any_of(
        equal(own, int(rank)), all_of(call("<=", own, int(most)), call("<=", kept, int(rank)))
    )


def same_except(operand: Expr, other: Expr, axis: Expr) -> Expr:
    """Equal dimensions, but for one."""
    same = equal(dimension(operand, INDEX), dimension(other, INDEX))
    return loop("all", INDEX.id, 0, call("rank", other), implies(call("!=", INDEX, axis), same))


@REQUIREMENT(
    r"(?:shape is the )?same (?:shape )?as {tensor},? (?:except(?: where)?|with the exception of)"
    r" (?:the (?P<last>last) dimension|dim\[(?P<axis>\w+)\]) (?:which )?(?:is equal to|equals|is) {term}"
)
def _same_but_one(s: Scope, other: Expr, size: Expr, last: str | None, axis: str | None) -> Expr:
    index = s.term(axis) if axis else call("-", call("rank", other), 1)
    return all_of(
        equal(call("rank", s.subject), call("rank", other)),
        same_except(s.subject, other, index),
        equal(dimension(s.subject, index), size),
    )


@REQUIREMENT(
    rf"shape\(in\[0\.\.m\]\)\[i\] {MUST} be the same shape for all inputs, except at shape\(in\[0\.\.m\]\)\[{{parameter}}\],"
    " which is permitted to vary across inputs",
    f"{MUST} be the same for all inputs, except at position {{parameter}}, which is permitted to vary across inputs",
)
def _alike_but_axis(s: Scope, axis: Name) -> Expr:
    return same_except(s.subject, tensor("in", 0), axis)


@REQUIREMENT(f"{MUST} be the same for all inputs")
def _alike(s: Scope) -> Expr:
    return equal(call("shape", s.subject), call("shape", tensor("in", 0)))


@REQUIREMENT(
    r"same (?:shape|rank) as in\[0\], except (?:shape\(out\[0\]\)\[\w+\] =|at \w+, where the value is)"
    r" sum\(i, shape\(in\[i\]\)\[{parameter}\]\)"
)
def _joined(s: Scope, axis: Name) -> Expr:
    total = loop("sum", "j", 0, Name("inputs"), dimension(tensor("in", Name("j")), axis))
    return all_of(
        same_except(s.subject, tensor("in", 0), axis), equal(dimension(s.subject, axis), total)
    )


@REQUIREMENT(rf"shape\({{tensor}}\)\[:{{term}}\] {MUST} equal shape\({{tensor}}\)\[:{{term}}\]")
def _same_leading(s: Scope, first: Expr, count: Expr, second: Expr, again: Expr) -> Expr:
    require(count == again)
    return loop("all", INDEX.id, 0, count, equal(dimension(first, INDEX), dimension(second, INDEX)))


@REQUIREMENT(rf"{{parameter}}\[{{term}}\.\.\.?{{term}}\] {BE} {{predicate}}")
def _slice_of(s: Scope, parameter: Name, first: Expr, last: Expr, predicate: Predicate) -> Expr:
    return loop(
        "all", ELEMENT.id, first, call("+", last, 1), predicate(call("[]", parameter, ELEMENT))
    )


@REQUIREMENT(rf"{MUST} be (?P<operator><=?) corresponding (?P<name>\w+?)s? dimension")
def _corresponding(s: Scope, operator: str, name: str) -> Expr:
    pair = (call("[]", parameter, ELEMENT) for parameter in (s.subject, s.term(name)))
    return loop("all", ELEMENT.id, 0, call("len", s.subject), call(operator, *pair))


@CONDITION("any {tensor} dimension {predicate}", "any dimension of {tensor} (?:is )?{predicate}")
def _any_dimension(s: Scope, operand: Expr, predicate: Predicate) -> Expr:
    found = loop("any", INDEX.id, 0, call("rank", operand), predicate(dimension(operand, INDEX)))
    if operand != tensor("in", EACH):
        return found
    renamed = rewrite(found, lambda node: Name("j") if node == EACH else None)
    return loop("any", "j", 0, Name("inputs"), renamed)


@FEATURE("{tensor} with zero size")
def _empty(s: Scope, operand: Expr) -> Expr:
    return equal(call("product", call("shape", operand)), 0)


@REQUIREMENT("{clause} after any paddings have been applied")
def _after_padding(s: Scope, clause: Expr) -> Expr:
    sides = {"height": ("pad_top", "pad_bottom"), "width": ("pad_left", "pad_right")}
    padded = {s.term(name): s.term(" + ".join((name, *pads))) for name, pads in sides.items()}
    return rewrite(clause, padded.get)


@REQUIREMENT(
    f"the number of elements (?:implied by|in) (?:the )?output (?:shape|tensor) (?:{MUST} be|remains) the same as"
    " (?:in )?(?:the shape of )?(?:the )?input tensor"
)
def _same_size(s: Scope) -> Expr:
    return parse("product(shape(out[0])) == product(shape(in[0]))")


# Broadcasting.


@REQUIREMENT(
    "this op supports unidirectional broadcasting from {tensor} to {tensor}",
    "only unidirectional broadcasting is possible, from {tensor} to {tensor}",
)
def _unidirectional(s: Scope, source: Expr, target: Expr) -> Expr:
    return call("broadcasts_to", source, target, 0)


_BATCH = r"batch dimensions(?: \(outermost N-2\))?"


@REQUIREMENT(f"{_BATCH} {MUST} be equal to (?:that of )?{{tensor}}")
def _same_batch(s: Scope, other: Expr) -> Expr:
    same = equal(dimension(s.subject, INDEX), dimension(other, INDEX))
    return loop("all", INDEX.id, 0, call("-", call("rank", s.subject), 2), same)


@REQUIREMENT(f"{_BATCH} if not equal to that of {{tensor}}, should = 1 or shouldn't exist")
def _batch_or_one(s: Scope, other: Expr) -> Expr:
    return call("broadcasts_to", s.subject, other, 2)


@REQUIREMENT(f"{_BATCH} {MUST} be broadcast(?:ed)? from {{tensor}}(?:,| and) {{tensor}}")
def _broadcast_batch(s: Scope, first: Expr, second: Expr) -> Expr:
    return call("broadcast_of", s.subject, first, second, 2)


@REQUIREMENT(r"{clause},? i\.e\.? after batch broadcasting")
def _glossed(s: Scope, clause: Expr) -> Expr:
    return clause


# Axes that a parameter lists.


def _last_axes(s: Scope, count: Expr | int) -> Expr:
    """The statement's parameter lists just the last `count` axes."""
    first = call("-", call("rank", tensor("in", 0)), count)
    return all_of(equal(call("len", s.subject), count), equal(call("below", s.subject, first), 0))


@FEATURE(r"(?:layer )?normalization on (?:the )?(?:channel|(?:final|last)) ?(?:dimension|axis)?")
def _on_last_axis(s: Scope) -> Expr:
    return _last_axes(s, 1)


@FEATURE(r"{feature} or (?:the )?last {term} dimensions of {clause}")
def _or_last_axes(s: Scope, usual: Expr, count: Expr, case: Expr) -> Expr:
    return any_of(usual, all_of(_last_axes(s, count), case))


@FEATURE("(?:a )?single axis")
def _single_axis(s: Scope) -> Expr:
    return equal(call("len", s.subject), 1)


@FEATURE("reduction across (?:the )?batch(?: dimension)?")
def _across_batch(s: Scope) -> Expr:
    """A tensor has a batch only in the four-dimensional layout."""
    batched = call(">=", call("rank", tensor("in", 0)), 4)
    return all_of(batched, call(">", call("occurrences", s.subject, 0), 0))


@REQUIREMENT(f"dimension {BE} equal to norm axis dimension of {{tensor}}")
def _norm_axis(s: Scope, other: Expr) -> Expr:
    return equal(dimension(s.subject, 0), dimension(other, s.term("axes[0]")))


@CONDITION(r"(?:H|height \(1\)) (?:or|and) (?:W|width \(2\)) (?:dimensions|axis|axes)")
def _spatial_padding(s: Scope) -> Expr:
    """Nothing is padded outside the height and the width."""
    ends = (call("[]", s.term("pad_amount"), INDEX, end) for end in (0, 1))
    other = all_of(call("!=", INDEX, 1), call("!=", INDEX, 2))
    body = implies(other, all_of(*(equal(end, 0) for end in ends)))
    return loop("all", INDEX.id, 0, call("rank", tensor("in", 0)), body)


@SENTENCE(
    "{choice} supports? padding on {condition} only",
    f"{{choice}} padding is only supported for {{condition}}, and {MUST} be along {{condition}}",
)
def _padding_only(s: Scope, choice: Expr, *conditions: Expr) -> Expr:
    return implies(choice, all_of(*conditions))


@FEATURE("{tensor} with (?P<names>[a-z, ]+) (?=equal ){predicate}")
def _dimensions_are(s: Scope, operand: Expr, predicate: Predicate, names: str) -> Expr:
    """Dimensions of the usual layout, which a tensor of a lower rank lacks."""
    layout = ["channel", "width", "height", "batch"]
    require(set(listed(names.lower())) <= set(layout))
    backs = (layout.index(name) + 1 for name in listed(names.lower()))
    return all_of(*(predicate(call("extended", operand, back)) for back in backs))


@FEATURE("(?:input )?dimensions where {clause}")
def _dimensions_where(s: Scope, clause: Expr) -> Expr:
    return clause


@FEATURE(r"square (?:heat ?maps|inputs?|images?)")
def _square(s: Scope) -> Expr:
    return equal(dimension(s.own_tensor, 1), dimension(s.own_tensor, 2))


@FEATURE("upsampling,? with a positive integer scaling factor")
def _whole_upsampling(s: Scope) -> Expr:
    return parse(
        "shape(out[0])[1] % shape(in[0])[1] == 0 and shape(out[0])[2] % shape(in[0])[2] == 0"
    )


@REQUIREMENT(f"input and output aspect ratios {BE} the same")
def _same_aspect(s: Scope) -> Expr:
    return parse("shape(out[0])[1] * shape(in[0])[2] == shape(out[0])[2] * shape(in[0])[1]")


@REQUIREMENT(r"\[(?P<sizes>\d+(?:, ?\d+)*)\](?: with format \[[\w\[\], ]+\])?")
def _literal_shape(s: Scope, sizes: str) -> Expr:
    require(s.heading == "shape")
    rank = equal(call("rank", s.subject), len(listed(sizes)))
    return all_of(rank, elements_are(call("shape", s.subject), sizes))


@REQUIREMENT(f"the before and after pad amounts {CANNOT} be {{predicate}}")
def _pad_amounts(s: Scope, predicate: Predicate) -> Expr:
    ends = (negate(predicate(call("[]", s.term("pad_amount"), INDEX, end))) for end in (0, 1))
    return loop("all", INDEX.id, 0, call("rank", tensor("in", 0)), all_of(*ends))
