"""Writes random cases for tests/merging. Their items never race, and nothing in them is undefined.

Each expression carries bounds on its value, so signed arithmetic is only used where it cannot overflow.
"""

import random
from dataclasses import dataclass

RANGES = {
    "int8_t": (-(2**7), 2**7 - 1), "uint8_t": (0, 2**8 - 1), "int16_t": (-(2**15), 2**15 - 1),
    "uint16_t": (0, 2**16 - 1), "int": (-(2**31), 2**31 - 1), "unsigned": (0, 2**32 - 1),
    "int64_t": (-(2**63), 2**63 - 1), "uint64_t": (0, 2**64 - 1),
}
PROMOTED = ["int", "unsigned", "int64_t", "uint64_t"]  # In order of rank.
ELEMENTS = ["int", "int", "int", "unsigned", "int8_t", "uint8_t", "int16_t", "int64_t"]
MOST_ROUNDS = 40
MARGIN = 16


@dataclass(frozen=True)
class Limits:
    """Of the ranges that `Trial` gives."""

    side: int
    items: int


USUAL = Limits(400, 2048)
LARGE = Limits(32768, 32768)


@dataclass(frozen=True)
class Value:
    text: str
    type: str
    least: int
    most: int

    def fits(self, type_: str) -> bool:
        return RANGES[type_][0] <= self.least and self.most <= RANGES[type_][1]

    def cast(self, type_: str) -> "Value":
        text = self.text if type_ == self.type else f"static_cast<{type_}>({self.text})"
        return Value(text, type_, self.least, self.most) if self.fits(type_) else anything(text, type_)

    def promoted(self) -> "Value":
        return self if self.type in PROMOTED else self.cast("int")


def anything(text: str, type_: str) -> Value:
    return Value(text, type_, *RANGES[type_])


def number(value: int) -> Value:
    return Value(f"({value})" if value < 0 else str(value), "int", value, value)


def balanced(left: Value, right: Value) -> tuple[Value, Value]:
    type_ = max(left.promoted().type, right.promoted().type, key=PROMOTED.index)
    return left.cast(type_), right.cast(type_)


def arithmetic(left: Value, sign: str, right: Value) -> Value:
    left, right = balanced(left, right)
    ends = [{"+": a + b, "-": a - b, "*": a * b}[sign]
            for a in (left.least, left.most) for b in (right.least, right.most)]
    result = Value(f"({left.text} {sign} {right.text})", left.type, min(ends), max(ends))
    if result.fits(left.type):
        return result
    wrapping = "unsigned" if left.type in ("int", "unsigned") else "uint64_t"
    return anything(f"({left.cast(wrapping).text} {sign} {right.cast(wrapping).text})", wrapping).cast(left.type)


def divided(left: Value, sign: str, right: Value) -> Value:
    """`right` must be positive wherever this is evaluated."""
    left, right = balanced(left, right)
    least, most = min(left.least, 0), max(left.most, 0)
    if sign == "%":
        least, most = max(least, -abs(right.most)), min(most, abs(right.most))
    return Value(f"({left.text} {sign} {right.text})", left.type, least, most)


class CaseWriter:
    def __init__(self, seed: int, limits: Limits) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.dims = self.pick([1, 1, 1, 2, 2, 3])
        self.offset = self.pick([0, 0, 300])
        self.ids = [Value(name, "int", -self.offset, limits.side + self.offset) for name in "xyz"[: self.dims]]
        self.flat = Value("flat", "int", 0, limits.items)
        self.sizes = [Value(name, "int", 1, limits.items) for name in ("w", "n", "length", "few")]
        self.scalars = [Value("small", "int", 0, 16), Value("shift", "int", -64, 96), *self.sizes]
        self.locals: list[Value] = []
        self.inputs = [self.pick(ELEMENTS) for _ in range(3)]
        self.outputs = [(self.pick(ELEMENTS), self.pick([1, 1, 2, 3, 4]), self.random.randrange(6)) for _ in range(2)]
        self.atomic = self.pick(["Add", "Add", "Sub", "Min", "Max", "Xor", "Or", "And"])
        self.share_of_sums = self.pick([0, 0, 0.6])
        self.names = 0
        self.rounds = self.dims

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def constant(self) -> Value:
        if self.chance(0.08):
            return number(self.pick([127, 255, 256, 32700, 65536, 2**30, 2**31 - 100, -(2**31) + 100]))
        return number(self.pick([0, 1, 1, 2, 2, 3, 4, 4, 5, 7, 8, 16, 31, 40, -1, -2, -4]))

    def leaf(self) -> Value:
        if self.chance(0.04):
            return anything("huge", "unsigned")
        return self.pick(self.pick([self.ids, self.ids, [self.flat], self.scalars, [self.constant()],
                                    self.locals or self.ids, self.locals[-2:] or self.scalars]))

    def index(self, depth: int) -> Value:
        """Mostly what the runtime keeps as a sum."""
        if depth <= 0:
            return self.leaf()
        left, kind = self.index(depth - 1), self.random.randrange(20)
        if self.chance(0.06):
            size = self.pick(self.sizes[:3])
            return divided(arithmetic(left, "+", self.pick([number(1), arithmetic(size, "-", number(1))])), "%", size)
        if kind < 4:
            return arithmetic(left, self.pick("+-"), self.constant())
        if kind < 8:
            return arithmetic(left, self.pick("++-*"), self.index(depth - 2))
        if kind < 10:
            return arithmetic(left, "*", self.pick([self.constant(), *self.scalars[:3]]))
        if kind < 13:
            return divided(left, self.pick("/%"), self.pick([*self.sizes, *map(number, (2, 3, 4, 8, 16))]))
        if kind < 14:
            left, bits = left.promoted(), self.pick([1, 2, 3, 4, 8, 30])
            if self.chance(0.5):
                return Value(f"({left.text} >> {bits})", left.type, left.least >> bits, left.most >> bits)
            return Value(f"({left.text} & {2**bits - 1})", left.type, 0, 2**bits - 1)
        if kind < 16:
            return left.cast(self.pick(list(RANGES)))
        if kind < 19:
            left, right = balanced(left, self.index(depth - 2))
            test = self.pick([self.test(depth - 2), f"{left.text} {self.pick('<>')} {right.text}"])
            return Value(f"({test} ? {left.text} : {right.text})", left.type,
                         min(left.least, right.least), max(left.most, right.most))
        return self.load(depth - 1)

    def test(self, depth: int) -> str:
        if depth > 0 and self.chance(0.25):
            return f"({self.test(depth - 1)} {self.pick(['&&', '||', '&', '|', '!='])} {self.test(depth - 1)})"
        if self.chance(0.2):
            return f"({self.value(depth - 1).text} % {self.pick([2, 3, 7])} {self.pick(['==', '!='])} 0)"
        left, right = balanced(self.index(depth), self.pick([self.index(depth - 1), self.constant(), *self.sizes[:3]]))
        return f"({left.text} {self.pick(['<', '<', '<=', '>', '>=', '==', '!='])} {right.text})"

    def load(self, depth: int) -> Value:
        array = self.random.randrange(len(self.inputs))
        type_, kind = self.inputs[array], self.random.randrange(6)
        if array == 0:
            place = arithmetic(self.flat, "+", self.pick([number(self.random.randrange(9)), self.scalars[0]]))
            near = [each for each in self.locals if each.least >= 0 and each.most <= MARGIN]
            return anything(f"in0[{arithmetic(place, '+', self.pick(near)).text if near else place.text}]", type_)
        size, index = "length" if array == 1 else "n", self.index(depth).promoted()
        place, limit = index.text, f"{index.type}({size})"
        if kind < 2:
            text = f"({place} >= 0 && {place} < {limit} ? in{array}[{place}] : {type_}(9))"
        elif kind < 3:
            text = f"(uint64_t({place}) < in{array}.size() ? in{array}[{place}] : {type_}(9))"
        elif kind < 4:
            text = f"in{array}[std::clamp<{index.type}>({place}, 0, {size} - 1)]"
        else:
            text = f"in{array}[{place} % {limit}]" if index.least >= 0 else f"in{array}[({place} % {limit} + {limit}) % {limit}]"
        return anything(text, type_)

    def slot(self, count: int) -> str:
        if self.chance(0.5):
            return str(self.random.randrange(count))
        return f"int(unsigned({self.index(self.pick([0, 1])).text}) % {count})"

    def own(self) -> Value:
        """An element that no other item touches."""
        if self.chance(0.1):
            return anything(f"scratch[{self.slot(4)}]", "unsigned")
        array = self.random.randrange(len(self.outputs))
        type_, count, layout = self.outputs[array]
        item = {0: "(n - 1 - flat)", 1: "((flat + small) % n)", 2: "(flat % w * (n / w) + flat / w)"}.get(layout, "flat")
        slot = self.slot(count)
        return anything(f"out{array}[{slot} * n + {item}]" if layout == 3 else f"out{array}[{item} * {count} + {slot}]", type_)

    def value(self, depth: int) -> Value:
        kind = self.random.randrange(10)
        if depth > 0 and self.chance(0.15):
            left, right = balanced(self.value(depth - 1), self.index(1))
            a, b = left.text, right.text
            text = self.pick([f"std::min<{left.type}>({a}, {b})", f"std::max<{left.type}>({a}, {b})", f"({a} ^ {b})",
                              f"({a} | {b})", f"({a} >> ({b} & 31))", f"int(float(int16_t({a})) / 3 + double(int8_t({b})))"])
            return anything(f"static_cast<{left.type}>({text})", left.type)
        if kind < 3:
            return self.load(depth)
        if kind < 5:
            return self.own()
        if kind < 6:
            return anything(self.pick(["a", "b"]), "unsigned")
        if kind < 8 and depth > 0:
            return arithmetic(self.value(depth - 1), self.pick("+-*"), self.value(depth - 1))
        return self.index(depth)

    def loop(self, depth: int) -> str:
        name, step = self.fresh(), self.pick([1, 1, 1, 2, 3])
        start = self.pick([number(0), number(0), self.index(1)]).promoted()
        if start.least < -(2**20) or start.most > 2**20:
            start = number(1)
        varying = self.index(1).promoted()
        counts = [number(self.random.randrange(7)), self.scalars[0], Value("few", "int", 1, 5),
                  Value(f"(int({varying.text} % 7) - 1)", "int", -7, 5)]
        count = self.pick([each for each in counts if self.rounds * each.most <= MOST_ROUNDS] or [number(1)])
        start = start.cast("int")
        end = arithmetic(start, "+", count)
        type_, kind = self.pick(["int", "int", "int", "int64_t"]), self.random.randrange(8)
        counter = Value(name, type_, min(start.least, end.least), max(start.most, end.most))
        head = f"for ({type_} {name} = {start.text}; {name} {self.pick(['<', '<', '<='])} {end.text}; {name} += {step})"
        if kind == 0:
            head = f"for ({type_} {name} = {end.text}; {name} > {start.text}; {name} -= {step})"
        elif kind == 1 and count.least >= 0:
            type_ = self.pick(["uint8_t", "unsigned", "int16_t"])
            counter = anything(name, type_)
            head = f"for ({type_} {name} = {start.cast(type_).text}; {name} != {end.cast(type_).text}; ++{name})"
        elif kind == 2:
            counter = Value(name, "unsigned", 0, 63)
            head = f"for (unsigned {name} = unsigned({self.value(1).text}) % 64; {name} > 1; {name} = {name} * 2 / 5)"
        self.locals.append(counter)
        outer = self.rounds
        self.rounds *= max(count.most, 2)
        body = self.block(depth - 1, True)
        self.rounds = outer
        self.locals.pop()
        return f"{head} {body}"

    def statement(self, depth: int, in_loop: bool) -> str:
        kind = 8 if self.chance(self.share_of_sums) else self.random.randrange(22 if depth > 0 else 13)
        if kind < 3:
            return f"{self.pick('ab')} = {self.pick('ab')} * 3 + unsigned({self.value(2).text});"
        if kind < 7:
            place = self.own()
            value = arithmetic(place, "+", self.value(1)) if self.chance(0.4) else self.value(2)
            return f"{place.text} = {value.cast(place.type).text};"
        if kind < 9:
            value, name = self.index(3), self.fresh()
            self.locals.append(Value(name, value.type, value.least, value.most))
            # Only what is compared, or is part of an address, is kept as a sum.
            left, right = balanced(self.locals[-1], self.pick([self.constant(), self.index(1)]))
            return (f"const {value.type} {name} = {value.text}; "
                    f"a = a * 3 + unsigned({name}) + ({left.text} {self.pick(['<', '>', '=='])} {right.text});")
        if kind < 10:
            return f"if ({self.test(1)} && {self.test(1)}) {self.pick(['break', 'continue', 'break', 'return']) if in_loop else 'return'};"
        if kind < 11:
            place = self.own()
            if place.text.startswith("out") and place.type in PROMOTED:
                return f"b += unsigned(kiln::atomicXor({place.text}, {self.index(1).cast(place.type).text}));"
            return f"kiln::atomic{self.atomic}(bins[{self.slot(7)}], int({self.index(2).text}));"
        if kind < 13:
            divisor = self.pick(self.locals or self.scalars).promoted()
            if divisor.fits("int") and divisor.least > 0:
                return f"b ^= unsigned({divided(self.value(1), self.pick('/%'), divisor).text});"
            return f"b += unsigned({self.index(3).text});"
        if kind < 14:
            value, name = self.pick([self.value(1), self.leaf()]).promoted(), self.fresh()
            self.locals.append(Value(name, value.type, 1, max(value.most, 1)))
            quotients = [f"a += unsigned({divided(self.index(1), self.pick('/%'), self.locals[-1]).text});" for _ in range(2)]
            body = self.block(depth - 1, in_loop)
            self.locals.pop()
            return f"if (const {value.type} {name} = {value.text}; {name} > 0) {{ {quotients[0]} {body} {quotients[1]} }}"
        if kind < 17:
            rest = f" else {self.block(depth - 1, in_loop)}" if self.chance(0.4) else ""
            return f"if ({self.test(2)}) {self.block(depth - 1, in_loop)}{rest}"
        if kind < 18:
            arms = "".join(f"{label}: {self.block(0, in_loop)} {self.pick(['break;', 'break;', ';'])}\n"
                           for label in ("case 0", "case 2: case 3", "default"))
            return f"switch (static_cast<int>({self.value(1).text} % 5)) {{\n{arms}}}"
        return self.loop(depth)

    def block(self, depth: int, in_loop: bool, least: int = 1) -> str:
        outer = len(self.locals)
        lines = [self.statement(depth, in_loop) for _ in range(self.random.randint(least, least + 2))]
        del self.locals[outer:]
        return "{\n" + "\n".join(lines) + "\n}"

    def write(self) -> str:
        size = {1: "std::array{trial.length(), 1, 1}", 3: "trial.volume()",
                2: "std::apply([](int w, int h) { return std::array{w, h, 1}; }, trial.area())"}[self.dims]
        first = f"trial.multiple({-self.offset}, {self.offset - 16})" if self.offset else "0"
        create = {1: "create(w)", 2: "create2D(w, h)", 3: "create3D(w, h, size[2])"}[self.dims]
        flat = {1: "x - first", 2: "(y - first) * w + x - first", 3: "((z - first) * h + y - first) * w + x - first"}[self.dims]
        arrays = [f"const auto in{index} = trial.values<{type_}>({length});"
                  for index, (type_, length) in enumerate(zip(self.inputs, (f"n + {2 * MARGIN}", "length", "n")))]
        arrays += [f"auto out{index} = trial.values<{type_}>({count} * n);" for index, (type_, count, _) in enumerate(self.outputs)]
        newline = "\n"
        return f"""MERGING_CASE(Random, Seed{self.seed}) {{
const auto size = {size};
const int w = size[0], h = size[1], n = w * h * size[2], first = {first};
const int small = trial.multiple(0, 6), shift = trial.multiple(-64, 80), few = trial.number(1, 5);
const int length = trial.multiple(1, 400);
const unsigned huge = (unsigned(trial.number(1, 2)) << 31) - trial.multiple(0, 200);
{newline.join(arrays)}
auto bins = trial.values(7), last = trial.values(n);
trial.run(kiln::Range::{create}.withOffset({", ".join(["first"] * self.dims)}), [&]({", ".join(f"int {id_.text}" for id_ in self.ids)}) {{
const int flat = {flat};
unsigned a = 1, b = flat, scratch[4] = {{}};
last[flat] = 0;
{self.block(self.pick([1, 2, 2, 3]), False, 6 if self.share_of_sums else 2)}
last[flat] = int(a * 5 + b + scratch[1]);
}}, out0, out1, bins, last);
}}
"""


def cases(seeds: range, limits: Limits = USUAL) -> str:
    """A source file with a case for each seed."""
    return '#include "trial.hpp"\n#include <algorithm>\n#include <tuple>\n' + "".join(
        CaseWriter(seed, limits).write() for seed in seeds)
