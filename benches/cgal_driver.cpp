// CGAL's Fréchet distance behind a C interface, which cgal.py compiles and loads.

#include <CGAL/Frechet_distance.h>
#include <CGAL/Frechet_distance/Neighbor_search.h>
#include <CGAL/Frechet_distance_traits_2.h>
#include <CGAL/Simple_cartesian.h>

#include <cstdint>
#include <vector>

using Kernel = CGAL::Simple_cartesian<double>;
using Curve = std::vector<Kernel::Point_2>;
using Curves = std::vector<Curve>;
using Index = CGAL::Frechet_distance::Neighbor_search<Curve, CGAL::Frechet_distance_traits_2<Kernel>>;

extern "C" {

Curves* load(const double* xy, const std::int64_t* lengths, std::int64_t count) {
    auto* curves = new Curves(count);
    for (Curve& curve : *curves) {
        for (std::int64_t left = *lengths++; left > 0; --left, xy += 2) {
            curve.emplace_back(xy[0], xy[1]);
        }
    }
    return curves;
}

void release(Curves* curves) { delete curves; }

// Writes the middle of each pair's interval, in SciPy's condensed order.
void pdist(const Curves* curves, double error, double* distances) {
    for (auto a = curves->begin(); a != curves->end(); ++a) {
        for (auto b = a + 1; b != curves->end(); ++b) {
            const auto [low, high] = CGAL::bounded_error_Frechet_distance(*a, *b, error);
            *distances++ = (low + high) / 2;
        }
    }
}

// Marks each curve's neighbours in its row of a square table.
void within(const Curves* curves, double radius, bool* table) {
    Index index(*curves);
    for (const Curve& query : *curves) {
        for (std::size_t neighbour : index.get_close_curves(query, radius)) {
            table[neighbour] = true;
        }
        table += curves->size();
    }
}
}
