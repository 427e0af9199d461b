// Translated by Kiln from the lambda at kernels.cpp:10.
#pragma OPENCL FP_CONTRACT OFF

__kernel void add_kernel(
    __global const float* restrict a,
    __global const float* restrict b,
    __global float* restrict sum,
    int first_x,
    uint size_x) {
  if ((uint)get_global_id(0) >= size_x) return;
  const int i = first_x + (int)get_global_id(0);
  sum[i] = a[i] + b[i];
}

// Translated by Kiln from the lambda at kernels.cpp:39.
#pragma OPENCL FP_CONTRACT OFF

__kernel void sumGroups_kernel(
    __global const int* restrict in,
    __local uint4* partial_buffer,
    __global int* sums,
    int first_x) {
  __local int* const partial = (__local int*)partial_buffer;
  const int i = first_x + (int)get_global_id(0);
  const int me = (int)get_local_id(0);
  partial[me] = in[i];
  for (int half_ = (int)get_local_size(0) / 2; half_ != 0; half_ = half_ / 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < half_) {
      partial[me] = partial[me] + partial[me + half_];
    }
  }
  if (me != 0) return;
  sums[(int)get_group_id(0)] = partial[0];
}

// Translated by Kiln from the lambda at kernels.cpp:57.
#pragma OPENCL FP_CONTRACT OFF

typedef struct {
  float position;
  float velocity;
  int bounces;
} __attribute__((aligned(4))) particles_element;

__kernel void move_kernel(
    __global particles_element* restrict particles,
    __global const float* restrict walls,
    float step_,
    long walls_size,
    int first_x,
    uint size_x) {
  if ((uint)get_global_id(0) >= size_x) return;
  const int i = first_x + (int)get_global_id(0);
  particles[i].position = fma(particles[i].velocity, step_, particles[i].position);
  for (long t1 = 0L; t1 != walls_size; ++t1) {
    const float wall = walls[t1];
    if (!(fabs(particles[i].position - wall) > step_)) {
      particles[i].velocity = -particles[i].velocity;
      const int t2 = particles[i].bounces + 1;
      particles[i].bounces = t2;
      if (t2 == 3) return;
    }
  }
}

// Translated by Kiln from Mandelbrot at kernels.cpp:13.
#pragma OPENCL FP_CONTRACT OFF

__kernel void Mandelbrot(
    __global uchar* restrict image,
    int width,
    int limit,
    float scale,
    int first_x,
    int first_y,
    uint size_x,
    uint size_y) {
  if ((uint)get_global_id(0) >= size_x || (uint)get_global_id(1) >= size_y) return;
  const int column = first_x + (int)get_global_id(0);
  const int row = first_y + (int)get_global_id(1);
  const float re = fma((float)column, scale, -2.0f);
  const float im = fma((float)row, scale, -1.0f);
  int count;
  if (0 < limit) {
    float t1 = 0.0f;
    float x = 0.0f;
    float y = 0.0f;
    int count_2 = 0;
    while (true) {
      const float next = fma(x, x, -t1) + re;
      const float t2 = fma(2.0f * x, y, im);
      const int t3 = count_2 + 1;
      const float t4 = t2 * t2;
      const float t5 = fma(next, next, t4);
      if (!(t3 < limit && t5 < 4.0f)) {
        count = t3;
        break;
      }
      t1 = t4;
      x = next;
      y = t2;
      count_2 = t3;
    }
  } else {
    count = 0;
  }
  image[row * width + column] = (uchar)(255 < count ? 255 : count);
}

