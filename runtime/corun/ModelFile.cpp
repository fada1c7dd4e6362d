// The text of a model. Each tree is written in preorder, a node a line:
//
//   weft-model 1
//   tree measured
//     if time_ratio <= 2.5
//       leaf co-run-friendly 4 0.45 cpu-dominant 1 1
//       leaf gpu-dominant 8 0
//   tree before-launch
//     leaf gpu-dominant 8 0 co-run-friendly 4 0.45 cpu-dominant 1 1
//   end
//
// A leaf lists behaviours, each with its weight of cases and their share. The last line shows that
// the file is whole. Numbers do not follow the program's locale.

#include "corun/Model.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>
#include <span>
#include <stdexcept>

namespace weft::runtime {
namespace {

constexpr int ModelVersion = 1;
constexpr size_t MaxBytes = 16 << 20, MaxShown = 40;
constexpr double MinWeight = 1e-100, MaxWeight = 1e100;

std::string textOf(double Number) {
  std::array<char, 32> Digits{};
  return {Digits.data(), std::to_chars(Digits.begin(), Digits.end(), Number).ptr};
}

void format(const Tree &Node, size_t Depth, std::string &Text) {
  Text.append(2 * Depth, ' ');
  if (Node.Branches.empty()) {
    Text += "leaf";
    for (size_t At = 0; At < BehaviourNames.size(); ++At)
      if (Node.Seen.Weights[At] >= MinWeight)
        Text += std::string(" ") + BehaviourNames[At] + " " + textOf(Node.Seen.Weights[At]) + " " +
                textOf(Node.Seen.Shares[At]);
  } else {
    Text += std::string("if ") + FeatureNames[Node.Tested] + " <= " + textOf(Node.Threshold);
  }
  Text += '\n';
  for (const Tree &Branch : Node.Branches)
    format(Branch, Depth + 1, Text);
}

/// Throws the cause alone.
class Parser {
public:
  explicit Parser(std::string_view Text) : Rest(Text) {}

  Model model() {
    if (Rest.starts_with("\xEF\xBB\xBF"))
      Rest.remove_prefix(3);
    if (!nextLine() || word() != "weft-model")
      throw std::runtime_error("it does not begin with 'weft-model', so it is no model");
    if (const double Version = number(1, MaxWeight, "a version"); Version != ModelVersion)
      throw std::runtime_error("it has version " + textOf(Version) + ", from a newer Weft; this " +
                               "one reads version " + std::to_string(ModelVersion));
    Model M{tree("measured"), tree("before-launch")};
    needLine();
    expect("end");
    if (nextLine())
      fail("nothing after 'end'", word());
    return M;
  }

private:
  [[noreturn]] void fail(const std::string &Expected, std::string_view Found) const {
    std::string Shown(Found.substr(0, MaxShown));
    std::ranges::replace_if(Shown, [](char C) { return C < ' ' || C > '~'; }, '?');
    throw std::runtime_error("line " + std::to_string(LineNumber) + " is damaged: expected " +
                             Expected + ", found " +
                             (Found.empty() ? "the line's end" : "'" + Shown + "'"));
  }

  bool atLineEnd() {
    Line.remove_prefix(std::min(Line.find_first_not_of(" \t\r"), Line.size()));
    return Line.empty();
  }

  /// Goes to the next line that has a word.
  bool nextLine() {
    if (!atLineEnd())
      fail("the line's end", word());
    while (atLineEnd() && !Rest.empty()) {
      Line = Rest.substr(0, Rest.find('\n'));
      Rest.remove_prefix(std::min(Line.size() + 1, Rest.size()));
      ++LineNumber;
    }
    return !Line.empty();
  }

  void needLine() {
    if (!nextLine())
      throw std::runtime_error("it is cut short after line " + std::to_string(LineNumber));
  }

  std::string_view word() {
    if (atLineEnd())
      return {};
    const std::string_view Word = Line.substr(0, Line.find_first_of(" \t\r"));
    Line.remove_prefix(Word.size());
    return Word;
  }

  void expect(const std::string &Wanted) {
    if (const std::string_view Word = word(); Word != Wanted)
      fail("'" + Wanted + "'", Word);
  }

  size_t oneOf(std::span<const char *const> Names, const char *What) {
    const std::string_view Word = word();
    const auto Found = std::ranges::find(Names, Word);
    if (Found == Names.end())
      fail(What, Word);
    return Found - Names.begin();
  }

  double number(double Least, double Most, const char *What) {
    const std::string_view Word = word();
    const char *const End = std::to_address(Word.end());
    double Value = 0;
    const auto [Stop, Error] = std::from_chars(std::to_address(Word.begin()), End, Value);
    if (Error != std::errc() || Stop != End || !(Value >= Least && Value <= Most))
      fail(What, Word);
    return Value;
  }

  Tree tree(const char *Name) {
    needLine();
    expect("tree");
    expect(Name);
    return node(0);
  }

  Tree node(int Depth) {
    needLine();
    Tree Node;
    if (oneOf(std::array{"leaf", "if"}, "'leaf' or 'if'") == 0) {
      do {
        const auto Kind = static_cast<Behaviour>(oneOf(BehaviourNames, "a class"));
        const double Weight = number(MinWeight, MaxWeight, "a positive weight");
        Node.Seen.add(Kind, Weight, number(0, 1, "a share from 0 to 1"));
      } while (!atLineEnd());
      return Node;
    }
    if (Depth == Tree::MaxDepth)
      fail("'leaf' at this depth", "if");
    Node.Tested = static_cast<Feature>(oneOf(FeatureNames, "a feature"));
    expect("<=");
    Node.Threshold = number(-MaxWeight, MaxWeight, "a number");
    for (int Side = 0; Side < 2; ++Side)
      Node.Seen.add(Node.Branches.emplace_back(node(Depth + 1)).Seen, 1);
    return Node;
  }

  std::string_view Rest, Line;
  size_t LineNumber = 0;
};

std::string contentsOf(const std::string &Path) {
  const std::unique_ptr<std::FILE, decltype([](std::FILE *F) { std::fclose(F); })> File(
      std::fopen(Path.c_str(), "re"));
  if (!File)
    throw std::runtime_error(std::strerror(errno));
  std::string Text;
  std::array<char, 1024> Block;
  while (const size_t Bytes = std::fread(Block.data(), 1, Block.size(), File.get()))
    if (Text.append(Block.data(), Bytes).size() > MaxBytes)
      throw std::runtime_error("it is too large to be a model");
  if (std::ferror(File.get()))
    throw std::runtime_error(std::strerror(errno));
  return Text;
}

} // namespace

std::string formatModel(const Model &M) {
  std::string Text = "weft-model " + std::to_string(ModelVersion) + "\ntree measured\n";
  format(M.Measured, 1, Text);
  Text += "tree before-launch\n";
  format(M.BeforeLaunch, 1, Text);
  return Text + "end\n";
}

Model readModel(const std::string &Path) {
  try {
    return Parser(contentsOf(Path)).model();
  } catch (const std::runtime_error &Cause) {
    throw std::runtime_error("cannot use the model '" + Path + "': " + Cause.what());
  }
}

} // namespace weft::runtime
