"""Random programs of several units that share templates, inline functions, statics and lambdas."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

UNITS = 3
# The last unit does not include Kiln, so it is never translated.
UNITS_WITH_KILN = 2
SCALARS = ("char", "short", "int", "long", "double")

COMMON = """#pragma once
#include <array>
#include <cstdio>
#include <utility>
#include <vector>

inline int copies = 0, initialisations = 0;
struct Counted {
  int value;
  Counted(int value) : value(value) {}
  Counted(const Counted& other) : value(other.value) { ++copies; }
};

struct Serial {
  template <class F> long operator()(int n, const F& f) const {
    static int calls = 0;
    for (int i = 0; i < n; ++i) f(i);
    return ++calls;
  }
};

struct Erased {
  struct Table { void (*call)(const void*, int); };
  template <class F> [[gnu::noinline]] static void call(const void* f, int i) { (*static_cast<const F*>(f))(i); }
  template <class F> static constexpr Table table{&call<F>};
  template <class F> long operator()(int n, const F& f) const {
    const Table* volatile chosen = &table<F>;
    for (int i = 0; i < n; ++i) chosen->call(&f, i);
    return 0;
  }
};

template <class F, int Times> struct Repeat {
  F f;
  void operator()(int i) const { for (int time = 0; time < Times; ++time) f(i); }
};

inline long total(const std::vector<long>& values) {
  long sum = 0;
  for (const long value : values) sum = sum * 3 + value;
  return sum;
}
"""

WITH_KILN = """
struct Parallel {
  template <class F> long operator()(int n, const F& f) const {
    static int calls = 0;
    kiln::parallelFor(n, f);
    return ++calls;
  }
};
"""


@dataclass
class Case:
    """One seed's part of a program."""

    shared: str = ""
    # Each gives a statement that prints something, for the executor that it is given.
    uses: list[Callable[[str], str]] = field(default_factory=list)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.case = Case()
        self.count = 0
        self.globals: list[str] = []
        self.factories: list[tuple[str, int]] = []

    def name(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.count}"

    def maybe(self, text: str, chance: float = 0.5) -> str:
        return text if self.random.random() < chance else ""

    def arguments(self, count: int) -> str:
        return ", ".join(str(self.random.randint(1, 9)) for _ in range(count))

    def parameters(self) -> tuple[list[str], str]:
        names = [self.name("p") for _ in range(self.random.randint(1, 4))]
        return names, ", ".join(f"{self.random.choice(SCALARS)} {name}" for name in names)

    def inlining(self) -> str:
        return self.random.choice(("[[gnu::always_inline]] inline", "[[gnu::noinline]] inline", "inline"))

    def make_locals(self, terms: list[str]) -> str:
        """Variables that compilers capture differently, and statics that units must share."""
        text = ""
        for _ in range(self.random.randint(1, 3)):
            name, value = self.name("v"), self.random.randint(1, 9)
            declaration, term = self.random.choice((
                (f"const int {name} = {value};", name),
                (f"constexpr long {name} = {value};", name),
                (f"const Counted {name}({value});", f"{name}.value"),
                (f"const std::vector<short> {name}(2, {value});", f"{name}[1]"),
                (f"static int {name} = 0; ++{name};", name),
                (f"static const int {name}Once = ++initialisations; const int {name} = {name}Once;", name),
            ))
            text += f"  {declaration}\n"
            terms.append(term)
        return text

    def expression(self, terms: list[str]) -> str:
        chosen = [*terms, *self.random.sample(self.globals, min(len(self.globals), self.random.randint(0, 1)))]
        self.random.shuffle(chosen)
        return "i" + "".join(f" + {weight + 1} * long({term})" for weight, term in enumerate(chosen))

    def head(self, captures: str) -> str:
        return f"[{captures}]({self.random.choice(('int', 'int', 'auto'))} i){self.maybe(' __attribute__((noinline))')}"

    def add_global(self) -> None:
        name = self.name("g")
        declaration, spelling = self.random.choice((
            (f"inline int {name} = 1;", name),
            (f"struct {name} {{ static inline long value = 2; }};", f"{name}::value"),
            (f"template <class T> struct {name} {{ static inline T value = 3; }};", f"{name}<short>::value"),
            (f"inline int& {name}() {{ static int value = 4; return value; }}", f"{name}()"),
            (f"template <int N> int& {name}() {{ static int value = N; return value; }}", f"{name}<5>()"),
        ))
        self.case.shared += declaration + "\n"
        self.globals.append(spelling)
        self.case.uses.append(lambda _: f"show(++{spelling});")

    def add_factory(self) -> None:
        name = self.name("make")
        terms, parameters = self.parameters()
        count = len(terms)
        body = self.make_locals(terms)
        self.case.shared += (f"{self.maybe('template <class = void> ')}{self.inlining()} auto {name}({parameters}) {{\n"
                             f"{body}  return {self.head('=')} {{ return {self.expression(terms)}; }};\n}}\n")
        if self.random.random() < 0.4:
            inner, name = name, self.name("relay")
            self.case.shared += (f"{self.inlining()} auto {name}(int first) {{\n"
                                 f"  return std::pair({inner}({self.arguments(count)}), first).first;\n}}\n")
            count = 1
        self.factories.append((name, count))
        self.case.uses.append(lambda run: (
            f"{{ const auto f = {name}({self.arguments(count)}); std::vector<long> out(4); "
            f"{run}{{}}(4, [&](int i) {{ out[i] = f(i); }}); show(total(out)); }}"))

    def add_launcher(self) -> None:
        name = self.name("work")
        terms, parameters = self.parameters()
        count = len(terms)
        body = "  std::vector<long> out(4);\n" + self.make_locals(terms)
        if self.factories and self.random.random() < 0.5:
            factory, arguments = self.random.choice(self.factories)
            body += f"  const auto made = {factory}({self.arguments(arguments)});\n"
            terms.append("made(i)")
        if self.random.random() < 0.4:
            body += f"  const auto helper = {self.head(self.random.choice('=&'))} {{ return {self.expression(terms)}; }};\n"
            terms = [*self.random.sample(terms, 1), "helper(i)"]
        discarded = self.maybe(f"if constexpr (sizeof(Run) > 8) out[i] = long({self.random.choice(terms)}); else ", 0.3)
        captures = self.random.choice(("=, &out", "&"))
        body += f"  const auto kernel = {self.head(captures)} {{ {discarded}out[i] += {self.expression(terms)}; }};\n"
        launch = self.random.choice(("run(4, kernel)", "run(4, kernel)", "(run(4, Repeat<decltype(kernel), 2>{kernel}), 0)",
                                     "[&]() __attribute__((noinline)) { kernel(0); return run(4, kernel); }()"))
        body += f"  const long calls = {launch};\n  return 100 * total(out) + calls;\n"
        function = f"{self.inlining()} long {name}(Run run, {parameters}) {{\n{body}}}\n"
        if self.random.random() < 0.3:
            self.case.shared += f"template <class Run> struct {name}Class {{\n{function}}};\n"
            self.case.uses.append(lambda run: f"show({name}Class<{run}>().{name}({{}}, {self.arguments(count)}));")
        else:
            self.case.shared += f"template <class Run> {function}"
            self.case.uses.append(lambda run: f"show({name}({run}{{}}, {self.arguments(count)}));")

    def generate(self) -> Case:
        for add, most in ((self.add_global, 2), (self.add_factory, 2), (self.add_launcher, 2)):
            for _ in range(self.random.randint(1, most)):
                add()
        return self.case

    def statements(self, unit: int) -> str:
        """Every unit runs each piece on the host, and some run it in a kernel too."""
        statements = [use(self.random.choice(("Serial", "Serial", "Erased"))) for use in self.case.uses]
        if unit < UNITS_WITH_KILN:
            statements += [use("Parallel") for use in self.case.uses if self.random.random() < 0.4]
        self.random.shuffle(statements)
        return "".join(f"  {statement}\n" for statement in statements)


def program(seeds: range) -> dict[str, str]:
    """The text of each file. The program prints a line for each seed, which starts with the seed."""
    shared = COMMON + 'inline void show(long value) { std::printf(" %ld", value); }\n'
    units = ['#include "shared.hpp"\n' + ("#include <kiln/kiln.hpp>\n" + WITH_KILN if unit < UNITS_WITH_KILN else "")
             for unit in range(UNITS)]
    main = ""
    for seed in seeds:
        generator = Generator(seed)
        declarations = "".join(f"void unit{unit}();\n" for unit in range(UNITS))
        shared += f"\nnamespace seed_{seed} {{\n{generator.generate().shared}{declarations}}}\n"
        for unit in range(UNITS):
            units[unit] += f"\nvoid seed_{seed}::unit{unit}() {{\n{generator.statements(unit)}}}\n"
        calls = "".join(f"seed_{seed}::unit{unit}(); " for unit in generator.random.sample(range(UNITS), UNITS))
        main += (f'  copies = initialisations = 0; std::printf("{seed}:"); {calls}'
                 'show(copies); show(initialisations); std::puts("");\n')
    units[-1] += f"\nint main() {{\n{main}}}\n"
    return {"shared.hpp": shared} | {f"unit{unit}.cpp": text for unit, text in enumerate(units)}
