/* One card of NVIDIA's management library, whose temperature cannot be read. */
/* NOLINTBEGIN(readability-identifier-naming): the library's names */
int nvmlInit_v2(void) { return 0; }
int nvmlShutdown(void) { return 0; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = 1;
  return 0;
}
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** card) {
  *card = card;
  return index == 0 ? 0 : 2;
}
int nvmlDeviceGetUtilizationRates(void* card, unsigned* percents) {
  percents[0] = 87;
  percents[1] = 12;
  return card == 0;
}
int nvmlDeviceGetPowerUsage(void* card, unsigned* milliwatts) {
  *milliwatts = 250500;
  return card == 0;
}
int nvmlDeviceGetTemperature(void* card, int sensor, unsigned* degrees) {
  *degrees = 0;
  return card != 0 && sensor == 0 ? 3 : 2;
}
int nvmlDeviceGetMemoryInfo(void* card, unsigned long long* bytes) {
  bytes[0] = 8 << 20;
  bytes[1] = 5 << 20;
  bytes[2] = 3 << 20;
  return card == 0;
}
/* NOLINTEND(readability-identifier-naming) */
