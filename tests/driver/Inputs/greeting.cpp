// Links only with the C++ standard library. Prints "hello from C++".
#include <iostream>

int main() { std::cout << "hello from C++\n"; }
