// A sweep as one HTML page, with inline SVG and no script.

#include "Program.h"
#include "Report.h"
#include "Text.h"

namespace weft::tool {
namespace {

/// The plot's edges within the picture.
constexpr int Width = 520, Height = 300, Left = 76, Right = 500, Top = 34, Bottom = 252;
constexpr const char *Blue = "#1f5fa8", *Orange = "#b85c00", *Grey = "#666";

constexpr const char *Head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<style>
body { font: 15px/1.4 sans-serif; color: #222; background: #fff; max-width: 1120px;
       margin: 2em auto; padding: 0 1em; overflow-wrap: break-word }
h1 { font-size: 1.4em }
h2 { font-size: 1.1em; margin-top: 1.6em; padding-top: .8em; border-top: 1px solid #ddd }
svg { max-width: 100%; height: auto; margin-right: 1.5em; vertical-align: top }
table { display: inline-table; max-width: 560px; border-collapse: collapse }
th { font-weight: normal; color: #666; text-align: left; white-space: nowrap }
th, td { padding: .2em 1em .2em 0; vertical-align: top }
.warning { padding: .5em; background: #fff3d6 }
</style>
)";

std::string escaped(const std::string &Text) {
  std::string Safe;
  for (const char Each : Text)
    if (std::string_view("&<>\"'").find(Each) != std::string_view::npos)
      Safe += printed("&#%d;", Each);
    else
      Safe += static_cast<unsigned char>(Each) < ' ' ? ' ' : Each;
  return Safe;
}

std::string element(const std::string &Tag, const std::string &Text) {
  return "<" + Tag + ">" + escaped(Text) + "</" + Tag + ">";
}

std::string tableOf(const std::vector<Fact> &Facts) {
  std::string Html = "<table>\n";
  for (const auto &[Label, Value] : Facts)
    Html += "<tr>" + element("th", Label) + element("td", Value) + "</tr>\n";
  return Html + "</table>\n";
}

/// Of some amount against the share. The amount's axis starts at 0.
class Plot {
public:
  using Series = std::map<int, double>;
  using Format = std::string (*)(double);

  Plot(double Largest, Format Show) : Show(Show) {
    const double Decade = std::pow(10, std::floor(std::log10(Largest / 5)));
    double Tick = 0;
    for (const int Factor : {10, 5, 2, 1})
      if (Factor == 10 || 5 * Factor * Decade >= Largest)
        Tick = Factor * Decade;
    const int Ticks = static_cast<int>(std::ceil(Largest / Tick));
    Ceiling = Ticks * Tick;
    for (int Number = 0; Number <= Ticks; ++Number) {
      rule(Number * Tick, Number == 0 ? Grey : "#e4e4e4", "none");
      label(Left - 8, y(Number * Tick) + 4, "end", Grey, Number == 0 ? "0" : Show(Number * Tick));
    }
    for (int Share = 0; Share <= 100; Share += Sweep::Stride)
      label(x(Share), Bottom + 18, "middle", Grey, std::to_string(Share));
    label(x(50), Bottom + 38, "middle", Grey, "the CPU's share, in percent");
  }

  void line(const Series &Values, const char *Colour, const char *Dashes, const char *Name) {
    if (Values.empty())
      return;
    Svg += printed(R"(<polyline fill="none" stroke="%s" stroke-width="2" stroke-dasharray="%s" )"
                   R"(points=")",
                   Colour, Dashes);
    for (const auto &[Share, Value] : Values)
      Svg += printed("%.1f,%.1f ", x(Share), y(Value));
    Svg += "\"/>\n";
    for (const auto &[Share, Value] : Values)
      Svg +=
          printed(R"(<circle cx="%.1f" cy="%.1f" r="3.5" fill="%s">)", x(Share), y(Value), Colour) +
          element("title", std::to_string(Share) + "%: " + Show(Value)) + "</circle>\n";
    key(Colour, Dashes, Name);
  }

  void level(double Value, const char *Name) {
    rule(Value, Grey, "2 3");
    key(Grey, "2 3", Name);
  }

  [[nodiscard]] std::string picture(const std::string &Title) const {
    return printed(R"(<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" )"
                   R"(viewBox="0 0 %d %d" font-family="sans-serif" font-size="12" role="img">)",
                   Width, Height, Width, Height) +
           element("title", Title) + "\n" + Svg + "</svg>\n";
  }

private:
  static double x(int Share) { return std::lerp(Left, Right, Share / 100.0); }
  [[nodiscard]] double y(double Value) const { return std::lerp(Bottom, Top, Value / Ceiling); }

  void stroke(double From, double To, double Y, const char *Colour, const char *Dashes) {
    Svg += printed(R"(<path d="M%.1f %.1fH%.1f" stroke="%s" stroke-dasharray="%s"/>)", From, Y, To,
                   Colour, Dashes);
  }

  void rule(double Value, const char *Colour, const char *Dashes) {
    stroke(Left, Right, y(Value), Colour, Dashes);
  }

  void label(double X, double Y, const char *Anchor, const char *Colour, const std::string &Text) {
    Svg += printed(R"(<text x="%.1f" y="%.1f" text-anchor="%s" fill="%s">)", X, Y, Anchor, Colour) +
           escaped(Text) + "</text>\n";
  }

  void key(const char *Colour, const char *Dashes, std::string_view Name) {
    stroke(KeyAt, KeyAt + 20, 12, Colour, Dashes);
    label(KeyAt + 25, 16, "start", Colour, std::string(Name));
    KeyAt += 40 + (6.5 * static_cast<double>(Name.size()));
  }

  Format Show;
  double Ceiling, KeyAt = Left;
  std::string Svg;
};

double largestOf(const Plot::Series &Values) {
  double Largest = 0;
  for (const auto &[Share, Value] : Values)
    Largest = std::max(Largest, Value);
  return Largest;
}

std::string timePicture(const Curve &C) {
  Plot::Series Seconds;
  for (const auto &[Share, At] : C.Points)
    Seconds[Share] = At.Seconds;
  Plot Times(std::max(largestOf(Seconds), largestOf(C.Uncontended)), duration);
  Times.line(Seconds, Blue, "none", "time");
  Times.line(C.Uncontended, Orange, "6 4", "no contention");
  if (C.indicators())
    Times.level(Indicators::CorunThreshold * std::min(Seconds[0], Seconds[100]),
                "friendly below this");
  return Times.picture("Time of " + C.Name);
}

std::string energyPicture(const Curve &C) {
  Plot::Series Joules;
  for (const auto &[Share, At] : C.Points)
    if (At.Joules)
      Joules[Share] = *At.Joules;
  if (largestOf(Joules) < 1e-12)
    return "";
  Plot Energy(largestOf(Joules), [](double Value) { return printed("%.4g J", Value); });
  Energy.line(Joules, Blue, "none", "energy");
  return Energy.picture("Energy of " + C.Name);
}

std::string sectionOf(const std::string &Title, const Curve &C, const Sweep &Measured) {
  const std::string Table = tableOf(factsOf(C, Measured));
  return element("h2", Title) + "\n" +
         (C.whyFixed().empty() ? timePicture(C) + Table + energyPicture(C) : Table);
}

} // namespace

std::string chartOf(const Sweep &Measured, const Analysis &Found) {
  const std::string Title = "Sweep of " + shellText(Measured.Command);
  std::string Html = Head + element("title", Title) + "\n</head>\n<body>\n" + element("h1", Title) +
                     "\n" + tableOf(factsOf(Measured));
  for (const std::string &Warning : Found.Warnings)
    Html += "<p class=\"warning\">Warning: " + escaped(Warning) + "</p>\n";
  if (!Found.Program.Points.empty())
    Html += sectionOf("The whole program", Found.Program, Measured);
  for (const Curve &Each : Found.Kernels)
    Html += sectionOf("Kernel " + Each.Name, Each, Measured);
  return Html + "</body>\n</html>\n";
}

} // namespace weft::tool
