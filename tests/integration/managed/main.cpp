extern "C" void runSteps();

int main() { runSteps(); }
