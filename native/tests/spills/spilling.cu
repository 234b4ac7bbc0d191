// Keeps more values than it has registers, to prove that the check for spills can fail.
__global__ void __launch_bounds__(1024) spill(volatile float* memory) {
  float values[200];
#pragma unroll
  for (int index = 0; index < 200; ++index) values[index] = memory[index];
#pragma unroll
  for (int index = 0; index < 200; ++index) memory[index] = values[199 - index];
}
