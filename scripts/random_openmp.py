"""Random OpenMP loops whose results OpenMP fixes: every sum is exact, and no two iterations race."""

import random
from dataclasses import dataclass, field

PRELUDE = """\
#include <algorithm>
#include <cstdio>
#include <vector>

constexpr int side = 64;

void show(double value) { std::printf(" %.17g", value); }
void show(const std::vector<unsigned>& values) {
  unsigned hash = 0;
  for (const unsigned value : values) hash = hash * 1000003 + value;
  show(hash);
}
"""
COUNTERS = ["int", "int", "int", "long", "unsigned", "std::size_t", "short"]
# The operator, the types that suit it, and ways to update X with the unsigned V.
REDUCTIONS = [
    ("+", ["int", "unsigned", "long", "double", "float"], ["X += V % 8", "X = X + V % 8", "X -= int(V % 8)", "++X"]),
    ("*", ["unsigned", "unsigned long"], ["X *= V | 1", "X = (V | 1) * X"]),
    ("&", ["unsigned", "unsigned char"], ["X &= ~(V % 97 == 0 ? 1U << V % 7 : 0)"]),
    ("|", ["unsigned", "long", "short"], ["X |= V % 97 == 0 ? 1 << V % 13 : 0"]),
    ("^", ["unsigned", "unsigned long"], ["X ^= V", "X = X ^ V"]),
    ("&&", ["int", "unsigned"], ["X = X && V % 211 != 0"]),
    ("||", ["int", "unsigned"], ["X = X || V % 211 == 0"]),
    ("min", ["int", "double", "float"], ["X = std::min<T>(X, int(V % 9999) - 5000)", "if (T(V % 99) < X) X = V % 99"]),
    ("max", ["unsigned", "long", "double"], ["X = T(V) > X ? T(V) : X", "if (X < T(V)) { X = V; }"]),
]
ATOMICS = ["X += V % 8", "X++", "--X", "X = X + V % 8", "X = V % 8 + X", "X -= V % 4"]


@dataclass
class Loop:
    """The parts of one loop, which `Writer.text` puts together."""

    before: list[str] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)
    counters: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.names = 0

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def add_header(self, loop: Loop, is_plain: bool, is_shared: bool) -> None:
        """Its counter stays from 1 to 62, and takes at least one value."""
        kind, name, limit = self.random.choice(COUNTERS), self.fresh("i"), self.fresh("n")
        low, high = self.random.randint(4, 8), self.random.randint(30, 58)
        step = 1 if is_plain else self.random.choice([1, 1, 2, 3])
        # g++ 12 runs no iteration if an `unsigned` counts down under a dynamic schedule.
        rises = is_plain or self.chance(0.7) or kind == "unsigned"
        loop.before.append(f"{kind} {limit} = {high if rises else low};")
        sign, order = ("+", "<") if rises else ("-", ">")
        mirrored = ">" if rises else "<"
        tests = [f"{name} {order} {limit}", f"{name} {order}= {limit}", f"{limit} {mirrored} {name}"]
        steps = [f"{name} {sign}= {step}", f"{name} = {name} {sign} {step}"]
        if step == 1:
            steps += [f"{sign * 2}{name}", f"{name}{sign * 2}"]
        declared = f"{kind} "
        if self.chance(0.3):
            loop.before.append(f"{kind} {name} = 1;")
            declared = ""
            if not is_shared:
                loop.clauses.append(f"private({name})")
            elif self.chance(0.5):
                loop.clauses.append(f"lastprivate({name})")
                loop.shown.append(name)
        loop.headers.append(f"for ({declared}{name} = {low if rises else high}; {self.random.choice(tests)}; "
                            f"{self.random.choice(steps)})")
        loop.counters.append(name)

    def add_variable(self, loop: Loop, may_be_atomic: bool, may_be_last: bool) -> None:
        name = self.fresh("x")
        value = f"(v * {self.random.randrange(1, 999, 2)}U + {self.random.randrange(99)})"
        kind = self.random.choice(["private", "firstprivate", "lastprivate" if may_be_last else "private",
                                   "reduction", "reduction", "array", "atomic"])
        if kind in ("private", "firstprivate", "lastprivate"):
            loop.before.append(f"unsigned {name} = {self.random.randrange(99)};")
            loop.clauses.append(f"{kind}({name})")
            if kind != "firstprivate" or self.chance(0.3):
                loop.body.append(f"if (v % 3) {name} = {value}; else {name} = 7;")
            loop.body.append(f"v += {name};")
            loop.shown.append(name)
        elif kind == "atomic" and may_be_atomic:
            loop.before.append(f"{self.random.choice(['int', 'long', 'double', 'unsigned short'])} {name} = 3;")
            update = self.random.choice(ATOMICS).replace("X", name).replace("V %", f"int({value} >> 8) %")
            loop.body.append(f"\n#pragma omp atomic\n{update};")
            loop.shown.append(name)
        else:
            operator, kinds, updates = self.random.choice(REDUCTIONS)
            number = self.random.choice(kinds)
            is_array = kind == "array" and may_be_atomic
            loop.before.append(f"{number} {name}{'[4] = {1, 0, 1, 1}' if is_array else ' = 1'};")
            loop.clauses.append(f"reduction({operator} : {name}{'[:4]' if is_array else ''})")
            place = f"{name}[v % 4]" if is_array else name
            loop.body.append(self.random.choice(updates).replace("T", number if " " not in number else f"({number})")
                             .replace("X", place).replace("V", value) + ";")
            loop.shown += [f"{name}[{index}]" for index in range(4)] if is_array else [name]

    def loop(self, is_simd: bool) -> Loop:
        loop = Loop()
        depth = self.random.choice([1, 1, 2, 2, 3])
        collapsed = self.random.randint(1, depth) if self.chance(0.4) else 1
        for level in range(depth):
            self.add_header(loop, level >= collapsed and self.chance(0.8), level < collapsed)
        if collapsed > 1:
            loop.clauses.append(f"collapse({collapsed})")
        if self.chance(0.3):
            # Unless a dynamic schedule is monotonic, libomp now and then loses a `lastprivate` value.
            kinds = ["static", "static, 2", "monotonic : dynamic, 3", "guided"]
            loop.clauses.append(f"schedule({self.random.choice(kinds)})")
        index = loop.counters[0]
        for counter in loop.counters[1:]:
            index = f"({index}) * side + {counter}"
        source, target = self.random.sample(["a", "b", "p"], 2)
        # `p` points into `a`. Inside one iteration, inner loops may depend on their own order.
        neighbour = self.random.choice([" - 1", " + 1", ""]) if depth > collapsed else ""
        loop.body.append(f"unsigned v = {source}[{index}{neighbour}] + {index};")
        for _ in range(self.random.randint(0, 3)):
            self.add_variable(loop, not is_simd, depth == collapsed)
        if self.chance(0.2):
            loop.body.append("if (v % 5 == 0) continue;")
        row = f"{loop.counters[0]} * side" if depth > 1 and collapsed == 1 and self.chance(0.2) and "b" == source else index
        loop.body.append(f"{target}[{row}] = {target}[{row}] * 3 + v;")
        return loop

    @staticmethod
    def text(loop: Loop, directive: str) -> list[str]:
        return [f"#pragma omp {directive} {' '.join(loop.clauses)}", *loop.headers, "{", *loop.body, "}"]

    def function(self, seed: int) -> str:
        is_simd = self.chance(0.2)
        simd = " simd" if is_simd else ""
        if self.chance(0.3):
            loops = [self.loop(is_simd) for _ in range(self.random.randint(1, 2))]
            inside = [line for loop in loops for line in self.text(loop, f"for{simd}")]
            opening = self.random.choice(["{", "for (int step = 0; step < 3; ++step) {", "if (b.size() > 1) {"])
            construct = ["#pragma omp parallel", opening, *inside, "}"]
        else:
            loops = [self.loop(is_simd)]
            extra = self.random.choice(["", "", " num_threads(2)", " if (b.size() > 1)", " if (b.empty())", " shared(b)"])
            construct = self.text(loops[0], f"parallel for{simd}{extra}")
        return "\n".join([
            f"void case{seed}() {{",
            "std::vector<unsigned> a(side * side * side), b(a.size());",
            "for (unsigned k = 0; k < a.size(); ++k) a[k] = k * 2654435761U, b[k] = k ^ 0x5555;",
            "unsigned* p = a.data();",
            *(line for loop in loops for line in loop.before),
            *construct,
            f'std::printf("{seed}:");',
            *(f"show({name});" for name in ["a", "b", *(name for loop in loops for name in loop.shown)]),
            'std::puts("");',
            "}\n"])


def program(seeds: range) -> str:
    calls = "".join(f"  case{seed}();\n" for seed in seeds)
    return PRELUDE + "".join(Writer(seed).function(seed) for seed in seeds) + f"int main() {{\n{calls}}}\n"
