#include "model/diagnostics.hpp"

#include <algorithm>
#include <array>

namespace kiln::translator {
namespace {

constexpr auto entries = std::to_array<CatalogueEntry>({
    {Problem::Allocation, "allocation", "a kernel cannot allocate or free memory (%0)",
     "use a std::array, or size a container on the host and index it here"},
    {Problem::InputOutput, "input-output", "a kernel cannot do input or output through %0",
     "use printf, or store the values and print them on the host"},
    {Problem::Recursion, "recursion", "a kernel cannot call %0 recursively",
     "write a loop, with a std::array as its stack if it needs one"},
    {Problem::HostPointer, "host-pointer", "%0 is a host pointer of unknown extent",
     "reach the data through a std::span, a std::vector or a reference"},
    {Problem::HostCall, "host-call", "the target of this call through %0 is known only to the host",
     "pass a lambda or functor by its own type, or make the class final"},
    {Problem::MutableGlobal, "mutable-global",
     "a kernel cannot use %0, of which each thread has one",
     "bind it to a local reference and capture that, or make it an ordinary global"},
    {Problem::RunTimeStatic, "run-time-static",
     "%0 is a static whose value on the host a kernel cannot find",
     "make it constexpr, move it to namespace scope, or get a reference to it before the launch"},
    {Problem::NoBody, "no-body", "%0 has no body in this translation unit",
     "define it in a header, or in a C++ source of this target; without CMake, name that source in "
     "-DKILN_SOURCES=..."},
    {Problem::LongDouble, "long-double", "devices have no %0", "use double or float"},
    {Problem::InlineAssembly, "inline-assembly", "a kernel cannot run the host's assembly code",
     "write it in C++"},
    {Problem::Catch, "catch", "a kernel cannot catch the exception that this may throw",
     "test the condition first, or catch kiln::KernelError around the launch"},
    {Problem::VariableStack, "variable-stack",
     "a kernel cannot have an array whose size is known only at run time",
     "use a std::array of the largest size needed, or a kiln::Local"},
    {Problem::RunTimeType, "run-time-type", "a kernel cannot use %0",
     "call a virtual function, or use a std::variant"},
    {Problem::StoredPointer, "stored-pointer",
     "a kernel cannot store a pointer in %0, which outlives the work-item", "store an index"},
    {Problem::ContainerChange, "container-change", "a kernel cannot %0",
     "resize and assign containers on the host, and write to a std::vector<char> in place of a "
     "std::vector<bool>"},
    {Problem::NestedDeviceArray, "nested-device-array",
     "%0 is a kiln::Buffer or kiln::Local that is chosen at run time from an array",
     "capture each one that the kernel needs, or use one large one with offsets"},
    {Problem::RecursiveData, "recursive-data", "%0 is nested to a depth known only at run time",
     "keep the nodes in one std::vector and link them by index"},
    {Problem::PrintFormat, "print-format", "this printf %0",
     "give printf a string literal that matches its arguments, and ignore its result"},
    {Problem::TooLarge, "too-large", "%0 is too large once its calls are inlined",
     "call large helpers from a loop, not from many places, or split the kernel"},
    {Problem::TooDeep, "too-deep", "calls are nested too deeply at %0",
     "replace the chain of calls with a loop"},
    {Problem::PrivateMemory, "private-memory", "this kernel needs %0",
     "keep large arrays in a container, with a slice for each work-item"},
    {Problem::UnportableName, "unportable-name",
     "compilers do not agree on a name for %0, which is part of this kernel's type",
     "use a named type that is declared outside any lambda"},
    {Problem::WeakFunction, "weak-function",
     "%0 is weak, so the linker may put another function in its place",
     "define it as an ordinary or an inline function"},
    {Problem::OpenMp, "openmp", "a kernel cannot synchronise by %0",
     "use kiln::atomicAdd and the like, or std::atomic"},
    {Problem::CopiedReference, "copied-reference",
     "compilers do not agree on whether a lambda copies %0, a reference to a global",
     "capture it by reference, or copy it with an initialiser, as in [value = value]"},
    {Problem::Unreadable, "unreadable", "a kernel needs %0, which Clang could not read",
     "keep it out of the kernel, or give Clang a flag of its own with -DKILN_CLANG_FLAGS=..."},
    {Problem::SharedWrite, "shared-write", "every work-item updates %0 without an atomic",
     "declare it inside the kernel, or use kiln::reduce or kiln::atomicAdd"},
    {Problem::Unsupported, "unsupported", "a kernel cannot use %0",
     "write it in standard C++, or mark the kernel KILN_HOST_ONLY"},
    {Problem::Internal, "internal", "the translator failed on this kernel: %0",
     "please report this; marking the kernel KILN_HOST_ONLY runs it on the thread pool"},
});

constexpr auto specialEntries = std::to_array<SpecialAdvice>({
    {Advice::MakeLocalOnHost, "make the Local on the host, and capture it"},
    {Advice::UseBufferOnHost,
     "make, read, write, fill and clone a Buffer on the host; in a kernel, index it"},
    {Advice::LoopInPlaceOfLaunch,
     "a kernel cannot launch another; use a loop, or a range of more dimensions"},
    {Advice::UseRandom, "use kiln::Random, with a stream for each work-item"},
    {Advice::UseAtomics,
     "a kernel cannot take a lock; use kiln::atomicAdd and the like, or std::atomic"},
    {Advice::CaptureConstant, "capture a std::span of the constant, and compare with that"},
    {Advice::ComputeOnHost, "store the value in a variable that is not const, and capture that"},
    {Advice::LaunchGroups, "use the global id, or launch a kernel of your own with groups"},
    {Advice::BoundIndex, "capture std::span(pointer, count) in its place, index it by "
                         "std::clamp(index, 0, count - 1), or build with MANAGED"},
    {Advice::ExportGlobal, "it is private to another source; make it an ordinary global there, or "
                           "pass it as an argument"},
});

} // namespace

std::span<const CatalogueEntry> catalogue() { return entries; }
std::span<const SpecialAdvice> specialAdvice() { return specialEntries; }

const CatalogueEntry& catalogueEntry(Problem problem) {
  return *std::ranges::find(entries, problem, &CatalogueEntry::problem);
}

std::string headline(const Diagnostic& diagnostic) {
  const CatalogueEntry& entry = catalogueEntry(diagnostic.problem);
  std::string text(entry.message);
  if (const std::size_t at = text.find("%0"); at != std::string::npos)
    text.replace(at, 2, diagnostic.subject);
  return text + " [kiln-" + std::string(entry.name) + "]";
}

std::string_view adviceFor(const Diagnostic& diagnostic) {
  if (diagnostic.advice == Advice::OfProblem) return catalogueEntry(diagnostic.problem).advice;
  return std::ranges::find(specialEntries, diagnostic.advice, &SpecialAdvice::advice)->text;
}

} // namespace kiln::translator
