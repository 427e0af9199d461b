#pragma OPENCL FP_CONTRACT OFF
typedef float __attribute__((may_alias)) float_any;
typedef int4 __attribute__((may_alias)) int4_any;

__kernel void smooth(
    __global const char* restrict arg_in,
    __global char* restrict arg_out,
    int arg_size) {
  int v4 = (uint)1024 + (uint)3;
  int v6 = (uint)v4 / (uint)4;
  int v8 = (uint)v6 * (uint)1;
  int v9 = get_global_id(0);
  int v10 = get_global_size(0);
  bool v11 = v9 < v8;
  int v13 = v9;
  for (long i12 = 0; v11; ++i12) {
    int v15 = (uint)v13 * (uint)4 + (uint)0;
    bool v16 = v15 < 1024;
    if (v16) {
      long v18 = v13;
      long v20 = (ulong)v18 * (ulong)4L;
      bool v22 = v20 < 1020L;
      bool v23 = !v22;
      if (v22) {
        long v26 = (ulong)v18 * (ulong)16L;
        int4 v27 = *(__global const int4_any*)(arg_in + v26);
        float v28 = as_float(v27.s0);
        float v29 = as_float(v27.s1);
        float v30 = as_float(v27.s2);
        float v31 = as_float(v27.s3);
        float v32 = *(__global const float_any*)(arg_in + v26 + 16L);
        float v33 = v28 + v29;
        float v34 = v29 + v30;
        float v35 = v30 + v31;
        float v36 = v31 + v32;
        int4 v37 = (int4)(as_int(v33), as_int(v34), as_int(v35), as_int(v36));
        *(__global int4_any*)(arg_out + v26) = v37;
      } else {
        long v42 = (ulong)v20 + (ulong)4L;
        bool v43 = 1023L < v42;
        long v44 = v43 ? 1023L : v42;
        long v45 = (ulong)v18 * (ulong)16L;
        int4 v46 = *(__global const int4_any*)(arg_in + v45);
        float v47 = as_float(v46.s0);
        float v48 = as_float(v46.s1);
        float v49 = as_float(v46.s2);
        float v50 = as_float(v46.s3);
        long v51 = (ulong)v44 * (ulong)4L;
        float v52 = *(__global const float_any*)(arg_in + v51);
        float v53 = v47 + v48;
        float v54 = v48 + v49;
        float v55 = v49 + v50;
        float v56 = v50 + v52;
        int4 v57 = (int4)(as_int(v53), as_int(v54), as_int(v55), as_int(v56));
        *(__global int4_any*)(arg_out + v45) = v57;
      }
    }
    int v61 = (uint)v13 + (uint)v10;
    bool v62 = v61 < v8;
    if (!v62) break;
    v13 = v61;
  }
}
#pragma OPENCL FP_CONTRACT OFF
typedef int4 __attribute__((may_alias)) int4_any;

__kernel void column_sums(
    __global const char* restrict arg_in,
    __global char* restrict arg_out,
    long arg_rows,
    int arg_size) {
  int v4 = (uint)arg_size + (uint)3;
  int v6 = (uint)v4 / (uint)4;
  int v8 = (uint)v6 * (uint)1;
  int v9 = get_global_id(0);
  int v10 = get_global_size(0);
  bool v11 = v9 < v8;
  int v13 = v9;
  for (long i12 = 0; v11; ++i12) {
    int v15 = (uint)v13 * (uint)4 + (uint)0;
    bool v16 = v15 < arg_size;
    if (v16) {
      long v21 = (ulong)arg_rows + (ulong)(-1L);
      long v23 = v21 / max(2L, (long)1);
      int v24 = v23;
      float v27 = 0.0f;
      float v28 = 0.0f;
      float v29 = 0.0f;
      float v30 = 0.0f;
      for (int i25 = 0; i25 < v24; ++i25) {
        int v26 = i25;
        long v31 = arg_size;
        long v32 = v26;
        long v33 = (ulong)v31 * (ulong)v32;
        long v34 = v13;
        long v36 = (ulong)v34 * (ulong)16L;
        long v38 = (ulong)v33 * (ulong)8L + (ulong)v36;
        int4 v39 = *(__global const int4_any*)(arg_in + v38);
        float v40 = as_float(v39.s0);
        float v41 = as_float(v39.s1);
        float v42 = as_float(v39.s2);
        float v43 = as_float(v39.s3);
        float v44 = v27 + v40;
        float v45 = v28 + v41;
        float v46 = v29 + v42;
        float v47 = v30 + v43;
        long v49 = (ulong)v31 * (ulong)4L;
        long v50 = (ulong)v34 * (ulong)16L + (ulong)v49;
        long v51 = (ulong)v33 * (ulong)8L + (ulong)v50;
        int4 v52 = *(__global const int4_any*)(arg_in + v51);
        float v53 = as_float(v52.s0);
        float v54 = as_float(v52.s1);
        float v55 = as_float(v52.s2);
        float v56 = as_float(v52.s3);
        float v57 = v44 + v53;
        float v58 = v45 + v54;
        float v59 = v46 + v55;
        float v60 = v47 + v56;
        v27 = v57;
        v28 = v58;
        v29 = v59;
        v30 = v60;
      }
      long v63 = (ulong)v23 * (ulong)(-2L) + (ulong)arg_rows;
      long v64 = (ulong)v63 + (ulong)(-1L);
      float v67 = v27;
      float v68 = v28;
      float v69 = v29;
      float v70 = v30;
      for (long i65 = 0; i65 != v64; ++i65) {
        long v66 = i65;
        long v71 = arg_size;
        long v72 = (ulong)v71 * (ulong)v23;
        long v73 = (ulong)v71 * (ulong)v66;
        long v74 = v13;
        long v75 = (ulong)v74 * (ulong)16L;
        long v76 = (ulong)v72 * (ulong)8L + (ulong)v75;
        long v77 = (ulong)v73 * (ulong)4L + (ulong)v76;
        int4 v78 = *(__global const int4_any*)(arg_in + v77);
        float v79 = as_float(v78.s0);
        float v80 = as_float(v78.s1);
        float v81 = as_float(v78.s2);
        float v82 = as_float(v78.s3);
        float v83 = v67 + v79;
        float v84 = v68 + v80;
        float v85 = v69 + v81;
        float v86 = v70 + v82;
        v67 = v83;
        v68 = v84;
        v69 = v85;
        v70 = v86;
      }
      long v88 = arg_size;
      long v89 = (ulong)v88 * (ulong)arg_rows;
      long v91 = (ulong)v88 * (ulong)(-4L);
      long v92 = v13;
      long v93 = (ulong)v92 * (ulong)16L + (ulong)v91;
      long v94 = (ulong)v89 * (ulong)4L + (ulong)v93;
      int4 v95 = *(__global const int4_any*)(arg_in + v94);
      float v96 = as_float(v95.s0);
      float v97 = as_float(v95.s1);
      float v98 = as_float(v95.s2);
      float v99 = as_float(v95.s3);
      float v100 = v67 + v96;
      float v101 = v68 + v97;
      float v102 = v69 + v98;
      float v103 = v70 + v99;
      long v104 = (ulong)v92 * (ulong)16L;
      int4 v105 = (int4)(as_int(v100), as_int(v101), as_int(v102), as_int(v103));
      *(__global int4_any*)(arg_out + v104) = v105;
    }
    int v108 = (uint)v13 + (uint)v10;
    bool v109 = v108 < v8;
    if (!v109) break;
    v13 = v108;
  }
}
#pragma OPENCL FP_CONTRACT OFF
typedef int __attribute__((may_alias)) int_any;

__kernel void histogram(
    __global const char* restrict arg_bytes,
    __global char* restrict arg_bins,
    int arg_size) {
  __local uint own_0_bins[256] __attribute__((aligned(8)));
  int v4 = get_local_size(2);
  int v5 = get_local_id(2);
  int v6 = (uint)0 * (uint)v4 + (uint)v5;
  int v7 = (uint)1 * (uint)v4;
  int v8 = get_local_size(1);
  int v9 = get_local_id(1);
  int v10 = (uint)v6 * (uint)v8 + (uint)v9;
  int v11 = (uint)v7 * (uint)v8;
  int v12 = get_local_size(0);
  int v13 = get_local_id(0);
  int v14 = (uint)v10 * (uint)v12 + (uint)v13;
  int v15 = (uint)v11 * (uint)v12;
  bool v17 = v14 < 256;
  int v19 = v14;
  for (long i18 = 0; v17; ++i18) {
    long v20 = v19;
    long v22 = (ulong)v20 * (ulong)4L;
    *(__local int_any*)((__local char*)own_0_bins + v22) = 0;
    int v24 = (uint)v19 + (uint)v15;
    bool v25 = v24 < 256;
    if (!v25) break;
    v19 = v24;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  int v30 = (uint)4096 + (uint)3;
  int v32 = (uint)v30 / (uint)4;
  int v33 = (uint)v32 * (uint)1;
  int v34 = get_global_id(0);
  int v35 = get_global_size(0);
  bool v36 = v34 < v33;
  int v38 = v34;
  for (long i37 = 0; v36; ++i37) {
    int v39 = (uint)v38 * (uint)4 + (uint)0;
    bool v40 = v39 < 4096;
    if (v40) {
      long v42 = v38;
      long v43 = (ulong)v42 * (ulong)4L;
      int v44 = *(__global const int_any*)(arg_bytes + v43);
      char v45 = v44 >> 0;
      char v46 = v44 >> 8;
      char v47 = v44 >> 16;
      char v48 = v44 >> 24;
      long v49 = (uchar)v45;
      long v50 = (uchar)v46;
      long v51 = (uchar)v47;
      long v52 = (uchar)v48;
      long v53 = (ulong)v49 * (ulong)4L;
      long v54 = (ulong)v50 * (ulong)4L;
      long v55 = (ulong)v51 * (ulong)4L;
      long v56 = (ulong)v52 * (ulong)4L;
      int v57 = atomic_add((__local int*)((__local char*)own_0_bins + v53), 1);
      int v58 = atomic_add((__local int*)((__local char*)own_0_bins + v54), 1);
      int v59 = atomic_add((__local int*)((__local char*)own_0_bins + v55), 1);
      int v60 = atomic_add((__local int*)((__local char*)own_0_bins + v56), 1);
    }
    int v62 = (uint)v38 + (uint)v35;
    bool v63 = v62 < v33;
    if (!v63) break;
    v38 = v62;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  int v67 = v14;
  for (long i66 = 0; v17; ++i66) {
    long v68 = v67;
    long v69 = (ulong)v68 * (ulong)4L;
    int v70 = *(__local int_any*)((__local char*)own_0_bins + v69);
    bool v71 = v70 == 0;
    bool v72 = !v71;
    int v73 = v72 ? atomic_add((__global int*)(arg_bins + v69), v70) : (int)0;
    int v74 = (uint)v67 + (uint)v15;
    bool v75 = v74 < 256;
    if (!v75) break;
    v67 = v74;
  }
}
