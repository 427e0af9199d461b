// How a work-item writes to the launch's `kiln::detail::Report`.
#pragma once
#pragma GCC system_header

namespace kiln_lib {

struct Report {
  unsigned failure;
  unsigned printWords;
  unsigned printCapacity;
  unsigned printOverflowed;
  long item[3];
  long index;
  unsigned long size;
  unsigned long words[1];
};

} // namespace kiln_lib

extern "C" {
[[gnu::const]] kiln_lib::Report* kiln_builtin_report() noexcept;
[[gnu::pure]] long kiln_builtin_global_id(int dim, long smallest, long largest) noexcept;

void kiln_lib_recordFailure(unsigned site, long index, unsigned long size) {
  kiln_lib::Report& report = *kiln_builtin_report();
  unsigned none = 0;
  if (!__atomic_compare_exchange_n(&report.failure, &none, site + 1, false, __ATOMIC_RELAXED,
                                   __ATOMIC_RELAXED))
    return;
  report.item[0] = kiln_builtin_global_id(0, -__LONG_MAX__ - 1, __LONG_MAX__);
  report.item[1] = kiln_builtin_global_id(1, -__LONG_MAX__ - 1, __LONG_MAX__);
  report.item[2] = kiln_builtin_global_id(2, -__LONG_MAX__ - 1, __LONG_MAX__);
  report.index = index;
  report.size = size;
}

/// Gives the index of the word after the record's first, or 0 if the record does not fit.
unsigned long kiln_lib_beginPrint(unsigned long format, unsigned long words) {
  kiln_lib::Report& report = *kiln_builtin_report();
  // Once the buffer is full the cursor stops, so that it never wraps round.
  if (words <= report.printCapacity &&
      __atomic_load_n(&report.printOverflowed, __ATOMIC_RELAXED) == 0) {
    const unsigned long first =
        __atomic_fetch_add(&report.printWords, static_cast<unsigned>(words), __ATOMIC_RELAXED);
    if (first + words <= report.printCapacity) {
      report.words[first] = format << 32 | words;
      return first + 1;
    }
  }
  __atomic_store_n(&report.printOverflowed, 1, __ATOMIC_RELAXED);
  return 0;
}

// These two give the index of the next word.
unsigned long kiln_lib_printWord(unsigned long at, unsigned long value) {
  kiln_builtin_report()->words[at] = value;
  return at + 1;
}

unsigned long kiln_lib_printText(unsigned long at, const unsigned char* text,
                                 unsigned long length) {
  at = kiln_lib_printWord(at, length);
  for (unsigned long first = 0; first < length; first += 8) {
    unsigned long word = 0;
    for (unsigned long byte = 0; byte < 8 && first + byte < length; ++byte)
      word |= static_cast<unsigned long>(text[first + byte]) << 8 * byte;
    at = kiln_lib_printWord(at, word);
  }
  return at;
}
}
