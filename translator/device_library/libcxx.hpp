// What libc++'s headers leave to its shared library, or to the C library.
#pragma once
#pragma GCC system_header

#if __has_include(<__config>)
namespace kiln_lib {

template <class Number>
void heapSort(Number* numbers, long count) {
  // The heap is the first `count` numbers, and those from `root` on are in heap order.
  for (long root = count / 2; count > 1;) {
    Number sinking;
    if (root > 0) {
      sinking = numbers[--root];
    } else {
      sinking = numbers[--count];
      numbers[count] = numbers[0];
    }
    long hole = root;
    for (long child = 2 * hole + 1; child < count; child = 2 * hole + 1) {
      if (child + 1 < count && numbers[child] < numbers[child + 1]) ++child;
      if (!(sinking < numbers[child])) break;
      numbers[hole] = numbers[child];
      hole = child;
    }
    numbers[hole] = sinking;
  }
}

} // namespace kiln_lib

// For `std::binomial_distribution`.
extern "C" double kiln_lib_lgamma_r(double value, int* sign) {
  const bool isNegative = value == 0 ? __builtin_signbit(value)
                                     : value < 0 && __builtin_fmod(__builtin_floor(value), 2) != 0;
  *sign = isNegative ? -1 : 1;
  return __builtin_lgamma(value);
}

// `std::sort` of numbers in rising order. `code` is the type's letter in a symbol.
// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define KILN_LIB_SORT(Number, code)                                                                \
  extern "C" void kiln_lib__ZNSt3__16__sortIRNS_6__lessI##code##code##EEP##code##EEvT0_S5_T_(      \
      Number* first, Number* last, void*) {                                                        \
    kiln_lib::heapSort(first, last - first);                                                       \
  }
KILN_LIB_SORT(char, c)
KILN_LIB_SORT(wchar_t, w)
KILN_LIB_SORT(signed char, a)
KILN_LIB_SORT(unsigned char, h)
KILN_LIB_SORT(short, s)
KILN_LIB_SORT(unsigned short, t)
KILN_LIB_SORT(int, i)
KILN_LIB_SORT(unsigned, j)
KILN_LIB_SORT(long, l)
KILN_LIB_SORT(unsigned long, m)
KILN_LIB_SORT(long long, x)
KILN_LIB_SORT(unsigned long long, y)
KILN_LIB_SORT(float, f)
KILN_LIB_SORT(double, d)
#undef KILN_LIB_SORT
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
#endif
