float scale(float x) { return x * gian; }
