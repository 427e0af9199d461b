"""Writes random cases for tests/merging that suit staging (even seeds), or that use groups (odd ones).

Their items never race, and nothing in them is undefined.
"""

import random

ELEMENTS = ["int", "int", "int", "unsigned", "float", "int8_t", "uint8_t", "int16_t", "int64_t", "double"]
HEAD = """#include "trial.hpp"
#include <algorithm>
#include <stdexcept>
#include <tuple>
#include <utility>
using kiln::getGroupId, kiln::getLocalId, kiln::getLocalSize, kiln::getNumGroups;
// Stands in for an array in a rehearsal, which finds the least length that it can have.
template <class T> struct Reach {
  int& length;
  T element{};
  T& operator[](int64_t index) {
    if (index < 0) throw std::logic_error("the case has a negative index");
    length = std::max(length, int(index) + 1);
    return element;
  }
};
"""


class Writer:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.dims = self.pick([1, 1, 2, 2, 2, 3])
        self.ids = list("xyz"[: self.dims])
        self.parameters = ", ".join(f"int id_{name}" for name in self.ids)
        self.create = "kiln::Range::create" + ("" if self.dims == 1 else f"{self.dims}D")
        self.offset = self.pick(["0", "0", "trial.multiple(-40, 40)"])
        self.counters: list[str] = []
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def some(self, choices: list[str]) -> list[str]:
        return self.random.sample(choices, self.random.randint(1, min(len(choices), 3)))

    def fresh(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def mix(self, value: str) -> str:
        return self.pick([f"a = a * 3 + {value};", f"b += {value};", f"b = a ^ (b + {value});", f"a = std::exchange(b, a + {value});"])

    def head(self, name: str, count: str) -> tuple[str, str]:
        """What goes before and after a loop's body. Its counter is not negative."""
        type_ = self.pick(["int", "int", "int", "int64_t", "unsigned", "size_t", "int16_t", "uint8_t"])
        start, end = self.pick(["0", "0", "0", "1", "4", "few"]), f"{type_}({count})"
        return self.pick([
            *[(f"for ({type_} {name} = {start}; {name} < {end}; ++{name}) {{", "}")] * 4,
            (f"for ({type_} {name} = {start}; {name} {self.pick(['<', '<='])} {end}; {name} += {self.pick('1234')}) {{", "}"),
            (f"for ({type_} {name} = 0; {name} != {end}; ++{name}) {{", "}"),
            (f"for ({type_} {name} = {end}; {name}-- > 0;) {{", "}"),
            (f"for (int {name} = {count} - 1; {name} >= {start}; {name} -= {self.pick('112')}) {{", "}"),
            (f"{{ {type_} {name} = {start}; do {{", f"}} while (++{name} < {end}); b += unsigned({name}); }}"),
        ])


class StagedWriter(Writer):
    """No branch or index depends on the arrays that are rehearsed, and no index is negative."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.inputs = [self.pick(ELEMENTS) for _ in range(3)]
        self.outputs = [(self.pick(ELEMENTS), self.pick([1, 1, 1, 2, 3, 4, 5, 8]), self.layout()) for _ in range(3)]

    def layout(self) -> str:
        """A place of its own for each item."""
        place = "0"
        for name, size in self.random.sample(list(zip(self.ids, "whd")), self.dims):
            own = f"({size} - 1 - {name})" if self.chance(0.15) else name
            place = f"({place} * {self.pick([size, size, f'({size} + pad)'])} + {own})"
        return place + self.pick(["", "", " + pad", " + 1"])

    def index(self) -> str:
        axes = self.some(self.ids) if self.chance(0.8) or not self.counters else []
        axes += [name for name in self.counters if self.chance(0.9)]
        self.random.shuffle(axes)
        terms = []
        for name in axes:
            term = self.pick([*[name] * 12, f"({name} / 2)", f"({name} % 3)", f"({name} ^ 1)", f"std::min<int>({name}, pad)",
                              f"uint8_t({name} + 250)", f"({name} % few)", f"(400 - {name})", f"size_t({name})"])
            terms.append(f"{term} * {self.pick(['w', 'inner', 'pad', 'few', '4', '16', '7'])}" if terms else term)
        return "(" + " + ".join([*terms, self.pick(["0", "0", "0", "1", "4", "pad"])]) + ")"

    def test(self, depth: int = 1) -> str:
        if depth > 0 and self.chance(0.25):
            return f"({self.test(0)} {self.pick(['&&', '&&', '||', '&'])} {self.test(0)})"
        left, other = self.pick(self.ids + self.counters), self.pick(self.ids + self.counters)
        own, limit = self.pick(self.ids), self.pick(["cut", "cut", "few", "w - 1", "inner", "3"])
        return "(" + self.pick([
            f"{own} < {limit}", f"id_{own} < {limit}", f"id_{own} + 2 < {limit}", f"{own} + 1 <= {limit}",
            f"unsigned(id_{own}) < unsigned({limit})", f"size_t({own}) < size_t({limit})", f"{own} >= {limit}",
            f"int({left} + {other}) < {limit}", f"unsigned({left} - 2) < unsigned({limit})", f"int({left}) != int({other})",
            f"int({left}) - int({other}) < {limit}", f"{left} % 3 != 1", f"uint8_t({own} + 240) < 250", "few > 2", "pad < inner",
            f"flags[({left} + {other}) % 16] > 0", "flags[few] > 0",
        ]) + ")"

    def load(self) -> str:
        array, index, fields = self.random.randrange(3), self.index(), self.pick([1, 1, 1, 1, 2, 3, 4, 6])
        if self.chance(0.15):
            place = f"(int{index} - few)"
            return f"({place} >= 0 && {place} < cut * 3 ? unsigned(int(in{array}[{place}])) : 9u)"
        used = [field for field in range(fields) if self.chance(0.9)] or [0]
        step = self.pick([fields, fields, fields, 1])
        return "(" + " + ".join(f"unsigned(int(in{array}[{index} * {step} + {field}])) * {2 * field + 1}" for field in used) + ")"

    def update(self) -> str:
        array = self.random.randrange(3)
        type_, fields, layout = self.outputs[array]
        places = [f"out{array}[({layout}) * {fields} + {field}]" for field in range(fields)]
        if self.chance(0.6 if self.counters else 0.15):
            places = [self.pick([*places, f"out{array}[({layout}) * {fields} + few % {fields}]"])]
        reads = [self.mix(f"unsigned(int({place}))") for place in places]
        writes = [f"{place} = {type_}((a + b * {field + 1}) % 1021);" for field, place in enumerate(places)]
        sums = [f"{place} += {type_}({self.load()} % 61);" for place in places[:2]]
        return " ".join(self.pick([reads, writes, writes, reads + writes, sums, sums + reads]))

    def loop(self, depth: int) -> str:
        name = self.fresh()
        counts = ["few", "3", "(x % 4)"] if self.counters else ["inner"] * 6 + ["few", "pad", "8", "13", "(inner / 2)", "(x % 4)"]
        before, after = self.head(name, self.pick(counts))
        self.counters.append(name)
        body = self.block(depth - 1)
        if self.chance(0.1):
            before, after = f"for (int {name} = 0;; ++{name}) {{ {body.replace('continue', 'break')} if ({name} >= inner) break;", "}"
            body = self.block(depth - 1)
        self.counters.pop()
        return f"{before}\n{body}\n{after}"

    def statement(self, depth: int) -> str:
        kind = self.random.randrange(20 if depth > 0 else 13)
        if kind < 7:
            return self.mix(self.load()) if self.counters or depth == 0 or kind < 2 else self.loop(depth)
        if kind < 11:
            return self.update()
        if kind < 12:
            return self.pick([f"kiln::atomicAdd(bins[x % 3], int({self.load()} % 7));", f"scratch[b % 4] += {self.load()};"])
        if kind < 13:
            return f"if (!{self.test()}) {self.pick(['continue', 'continue', 'continue', 'break']) if self.counters else 'return'};"
        if kind < 18:
            rest = f" else {{ {self.block(depth - 1)} }}" if self.chance(0.25) else ""
            return f"if {self.test()} {{ {self.block(depth - 1)} }}{rest}"
        return self.loop(depth)

    def block(self, depth: int, least: int = 1) -> str:
        return "\n".join(self.statement(depth) for _ in range(self.random.randint(least, least + 1)))

    def write(self) -> str:
        size = {1: "std::array{trial.length() / 2 + 1, 1, 1}", 3: "trial.volume()",
                2: "std::apply([](int w, int h) { return std::array{w, h, 1}; }, trial.area())"}[self.dims]
        arrays = [(f"in{index}", type_) for index, type_ in enumerate(self.inputs)]
        arrays += [(f"out{index}", type_) for index, (type_, _, _) in enumerate(self.outputs)]
        shift = "" if self.offset == "0" else " - first"
        body = f"""[&]({self.parameters}) {{
const int {", ".join(f"{name} = id_{name}{shift}" for name in self.ids)};
unsigned a = 1, b = x, scratch[4] = {{}};
{self.block(2, 2)}
last[{self.layout()}] = int(a * 5 + b + scratch[1]);
}}"""
        arrays.append(("last", "int"))
        return f"""MERGING_CASE(RandomStaging, Seed{self.seed}) {{
const auto size = {size};
const int w = size[0], h = size[1], d = size[2], first = {self.offset}, inner = trial.multiple(0, 19);
const int few = trial.number(1, 5), pad = trial.multiple(0, 5), cut = trial.multiple(0, w + 3);
const auto flags = trial.values(16, -1, 3);
auto bins = trial.values(3);
int lengths[{len(arrays)}] = {{}};
{{
{" ".join(f"Reach<{type_}> {name}{{lengths[{index}]}};" for index, (name, type_) in enumerate(arrays))}
const auto rehearse = {body};
{" ".join(f"for (int {name} = 0; {name} < {side}; ++{name})" for name, side in zip(self.ids, "whd"))}
rehearse({", ".join(f"{name} + first" for name in self.ids)});
}}
{" ".join(f"auto {name} = trial.values<{type_}>(lengths[{index}], 0);" for index, (name, type_) in enumerate(arrays))}
trial.run({self.create}({", ".join("whd"[: self.dims])}).withOffset({", ".join(["first"] * self.dims)}), {body},
out0, out1, out2, last, bins);
}}
"""


class GroupWriter(Writer):
    """Between two barriers each shared array is only read, or has one writer for each place, or only gets atomics."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.shared = {name: (self.pick(ELEMENTS), self.pick([1, 1, 2, 3, 4])) for name in ("left", "right", "cells")}
        self.group_ids = [f"g{name}" for name in self.ids]
        self.local_ids = [f"l{name}" for name in self.ids]
        # Groups that fill an array alike may share it.
        self.sources = {name: self.random.sample(self.group_ids, self.random.randint(0, self.dims)) for name in self.shared}
        self.uniform = ["few", "pad"]
        self.readable: list[str] = []
        self.has_atomics = self.chance(0.2)

    def element(self, array: str, index: str) -> str:
        return f"cells[group * members * {self.shared[array][1]} + {index}]" if array == "cells" else f"{array}[{index}]"

    def anywhere(self, array: str, names: list[str]) -> str:
        fields = self.shared[array][1]
        places = ["0", "members - 1", f"{self.value(names, 0)} % unsigned(members)", f"({self.pick(names)} & 63) % members"]
        if "lx" in names:
            places += ["own", "members - 1 - own", "(own + 1) % members", "own - lx", "lx", "std::max(own - 1, 0)", "own / 2"]
        return self.element(array, f"({self.pick(places)}) * {fields} + {self.random.randrange(fields)}")

    def value(self, names: list[str], depth: int = 1) -> str:
        kind = self.random.randrange(4 if depth > 0 else 1)
        if kind == 0:
            return "(" + " + ".join(f"unsigned({name}) * {self.pick('11237')}" for name in self.some(names)) + ")"
        if kind == 1 or not self.readable:
            return f"unsigned(in[{self.value(names, depth - 1)} % 64])"
        return f"(unsigned(int({self.anywhere(self.pick(self.readable), names)})) + {self.value(names, depth - 1)})"

    def test(self, names: list[str]) -> str:
        name = self.pick(names)
        return self.pick([f"({self.value(names)} % 3 != 0)", f"(int({name}) {self.pick(['<', '>', '==', '!='])} {self.pick(['0', '1', '2', 'few'])})",
                          f"(int({name} + 1) < {self.pick(['nx', 'sx', 'pad'])})"])

    def work(self, array: str, mode: str, names: list[str], depth: int) -> str:
        type_, fields = self.shared[array]
        kind = self.random.randrange(8 if depth > 0 else 5)
        if kind == 7:
            name = self.fresh()
            before, after = self.head(name, self.pick(["few", "3", f"int({self.value(names)} % 4)"]))
            return f"{before} {self.work(array, mode, [*names, name], depth - 1)} {after}"
        if kind > 4:
            arms = [self.work(array, mode, names, depth - 1) for _ in range(2)]
            return f"if {self.test(names)} {{ {arms[0]} }}" + self.pick(["", f" else {{ {arms[1]} }}"])
        if mode == "read":
            return self.mix(self.value(names, 2))
        if mode == "atomic":
            return f"kiln::atomicAdd({self.anywhere(array, names)}, {type_}({self.value(names)} % 5));"
        lines = []
        for _ in range(self.random.randint(1, 3)):
            field = self.pick([str(self.random.randrange(fields))] * 3 + [f"{self.value(names, 0)} % {fields}"])
            place = self.anywhere(array, names) if mode == "alone" else self.element(array, f"({mode}) * {fields} + {field}")
            value = f"{type_}({self.value(names)} % 101)"
            lines.append(self.pick([f"{place} = {value};", f"{place} += {value};", self.mix(f"unsigned(int({place}))")]))
        return " ".join(lines)

    def phase(self) -> str:
        modes = {}
        for array, (type_, _) in self.shared.items():
            atomic = ["atomic"] * 2 if self.has_atomics and type_ in ("int", "unsigned") else []
            modes[array] = self.pick(["read", "read", "read", "own", "own", "members - 1 - own", "(own + few) % members", "alone", *atomic])
        self.readable = [array for array, mode in modes.items() if mode == "read"]
        lines = []
        for array in self.some(list(modes)):
            wider = ["a", "b", *self.ids, *self.group_ids] if modes[array] == "read" or self.chance(0.15) else []
            text = self.work(array, modes[array], self.local_ids + self.sources[array] + ["few"] + self.counters + wider, 2)
            lines.append(f"if (own == {self.pick(['0', 'members - 1', 'few'])}) {{ {text} }}" if modes[array] == "alone" else text)
        name = self.fresh()
        lines.append(f"const int {name} = int({self.value(self.uniform + self.some(self.group_ids) + self.counters)} % 4);")
        self.uniform.append(name)
        return "\n".join([*lines, "kiln::groupBarrier();"])

    def block(self, depth: int) -> str:
        outer, lines = len(self.uniform), [self.phase()]
        for _ in range(self.random.randint(1, 2) if depth > 0 else 0):
            kind, name = self.random.randrange(6), self.fresh()
            test = f"({self.pick(self.uniform + self.group_ids + self.counters)} {self.pick(['<', '==', '>', '!='])} {self.pick('12')})"
            if kind < 3:
                before, after = self.head(name, self.pick([self.uniform[-1], "few", "2", "(gx % 3)"]))
                self.counters.append(name)
                lines.append(f"{before}\n{self.block(depth - 1)}\n{after}")
                self.counters.pop()
            elif kind < 5:
                lines.append(f"if {test} {{\n{self.block(depth - 1)}\n}}" + (f" else {{\n{self.block(0)}\n}}" if self.chance(0.3) else ""))
            else:
                lines.append(f"if {test} {self.pick(['break', 'continue']) if self.counters else '{ last[flat] = int(a); return; }'};")
        del self.uniform[outer:]
        return "\n".join(lines)

    def write(self) -> str:
        sides = [self.pick(options) if dim < self.dims else "1" for dim, options in enumerate(
            [["4", "8", "6", "16", "4 * trial.number(1, 2)"], ["1", "2", "3", "4", "trial.number(1, 2)"], ["1", "2"]])]
        counts = [count if dim < self.dims else "1" for dim, count in enumerate(
            [f"trial.multiple(1, {12 // self.dims})", "trial.number(1, 5)", "trial.number(1, 3)"])]
        fills = [f"{array}[own * {fields} + {field}] = {type_}({self.value(self.local_ids + self.sources[array])} % 101);"
                 for array, (type_, fields) in self.shared.items() if array != "cells" for field in range(fields)]
        body = self.block(self.pick([1, 1, 2]))
        self.readable = list(self.shared)
        ends = [self.mix(f"unsigned(int({self.anywhere(array, self.local_ids)}))") for array in self.shared]
        shift = "" if self.offset == "0" else " - first"
        ranges = [f"n{name} * s{name}" for name in self.ids] + [f"s{name}" for name in self.ids]
        return f"""MERGING_CASE(RandomGroups, Seed{self.seed}) {{
const int sx = {sides[0]}, sy = {sides[1]}, sz = {sides[2]}, nx = {counts[0]}, ny = {counts[1]}, nz = {counts[2]};
const int members = sx * sy * sz, n = members * nx * ny * nz, first = {self.offset};
const int few = trial.number(1, 3), pad = trial.multiple(0, 3) % 8;
const auto in = trial.values(64);
auto cells = trial.values<{self.shared["cells"][0]}>(n * {self.shared["cells"][1]}, 0);
auto last = trial.values(n);
{" ".join(f"const kiln::Local<{type_}> {array}(members * {fields});" for array, (type_, fields) in self.shared.items() if array != "cells")}
trial.run({self.create}({", ".join(ranges)}).withOffset({", ".join(["first"] * self.dims)}), [&]({self.parameters}) {{
{" ".join(f"const int {name} = id_{name}{shift}, l{name} = getLocalId({dim}), g{name} = getGroupId({dim});" for dim, name in enumerate(self.ids))}
const int own = {["lx", "ly * sx + lx", "(lz * getLocalSize(1) + ly) * getLocalSize(0) + lx"][self.dims - 1]};
const int group = {["gx", "gy * getNumGroups(0) + gx", "(gz * getNumGroups(1) + gy) * nx + gx"][self.dims - 1]}, flat = group * members + own;
unsigned a = 1, b = lx;
{" ".join(fills)}
kiln::localBarrier();
{body}
{" ".join(ends)}
last[flat] = int(a * 5 + b);
}}, cells, last);
}}
"""


def cases(seeds: range) -> str:
    """A source file with a case for each seed."""
    return HEAD + "".join((GroupWriter if seed % 2 else StagedWriter)(seed).write() for seed in seeds)
