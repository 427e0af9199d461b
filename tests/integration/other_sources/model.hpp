#pragma once

class Model {
public:
  explicit Model(int slope);
  [[nodiscard]] int predict(int value) const;

private:
  int slope_;
};

extern const int weights[]; // NOLINT(*-avoid-c-arrays)
void setGain(int value);
int amplify(int value);
int offsetOf(int value);
