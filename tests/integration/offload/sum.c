int sumInC(int count) {
  int total = 0;
#pragma omp parallel for reduction(+ : total)
  for (int i = 0; i < count; ++i) total += i;
  return total;
}
