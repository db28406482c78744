//! A closed region whose edges are straight in the data's own coordinates.

use super::positions::{Position, Step, eastward, extremes};
use super::{Geometry, LARGEST_COORDINATE, MARGIN, all_within};
use crate::Error;

/// From (x, y) to (x, y).
type Edge = [f64; 4];
/// The least x and y, then the greatest.
type Bounds = [f64; 4];

const EDGES_PER_LEAF: usize = 4;
/// Square degrees. A great circle that spans no more is within a millimetre of a straight line.
const NEARLY_STRAIGHT: f64 = 1e-6;
/// Halving never straightens a step over a pole, but this many times make it vanish.
const MOST_HALVINGS: u32 = 48;

/// The inside of some rings, by the even-odd rule, and the rings themselves.
///
/// On the sphere it must be repeated every 360°, over longitudes from -360 to 540.
pub struct Zone<'a> {
    edges: &'a [Edge],
    /// A tree over runs of edges, which in a ring lie close together. Node k has 2k and 2k + 1.
    tree: Vec<Bounds>,
}

/// Where a step meets the line through an edge.
#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    pub fraction: f64,
    edge: Edge,
}

impl Crossing {
    /// Undoes the rounding that took `position` off an edge that runs along an axis.
    pub fn snap(&self, geometry: Geometry, mut position: Position) -> Position {
        let [x, y, x_end, y_end] = self.edge;
        if x == x_end {
            let turns = if geometry == Geometry::Sphere { (position[0] - x) / 360.0 } else { 0.0 };
            position[0] = x + 360.0 * turns.round();
        } else if y == y_end {
            position[1] = y;
        }
        position
    }
}

impl<'a> Zone<'a> {
    /// From the x and y of each edge's start and end.
    pub fn new(edges: &'a [f64]) -> Result<Self, Error> {
        if !all_within(edges, LARGEST_COORDINATE) {
            return Err(Error::Invalid("a zone's coordinates must be finite"));
        }
        let edges = edges.as_chunks().0;
        let leaves = edges.len().div_ceil(EDGES_PER_LEAF).next_power_of_two();
        let nothing = [f64::INFINITY, f64::INFINITY, -f64::INFINITY, -f64::INFINITY];
        let mut tree = vec![nothing; 2 * leaves];
        for (leaf, edges) in tree[leaves..].iter_mut().zip(edges.chunks(EDGES_PER_LEAF)) {
            *leaf = edges.iter().map(bounds).fold(nothing, union);
        }
        for node in (1..leaves).rev() {
            tree[node] = union(tree[2 * node], tree[2 * node + 1]);
        }
        Ok(Self { edges, tree })
    }

    pub(crate) fn contains(&self, [x, y, _]: Position) -> bool {
        let (mut on_edge, mut inside) = (false, false);
        self.visit(1, &[x, y, x, f64::INFINITY], &mut |&[x0, y0, x1, y1]| {
            let side = (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0);
            on_edge |= side == 0.0 && y >= y0.min(y1);
            inside ^= (x0 <= x) != (x1 <= x) && (side < 0.0) == (x0 < x1);
        });
        on_edge || inside
    }

    /// Whether the step from `start` to `end` may meet an edge.
    #[inline]
    pub(crate) fn is_near(&self, geometry: Geometry, start: Position, end: Position) -> bool {
        let mut near = false;
        self.visit(1, &reach(geometry, start, end).1, &mut |_| near = true);
        near
    }

    /// Whether no step between any of some given positions can meet an edge.
    #[inline]
    pub(crate) fn is_clear_of(&self, geometry: Geometry, given: &[f64]) -> bool {
        let [low, high] = match geometry {
            Geometry::Plane | Geometry::Sphere => extremes(given, 2),
            Geometry::Solid => extremes(given, 3),
            Geometry::Table => return false,
        };
        let wraps = geometry == Geometry::Sphere && high[0] - low[0] > 180.0;
        !wraps && !self.is_near(geometry, low, high)
    }

    /// Every place where `step` enters or leaves, and perhaps others, in no order.
    pub(crate) fn crossings(&self, geometry: Geometry, step: &Step) -> Vec<Crossing> {
        let (mut parts, mut found) = (vec![(0.0, 1.0, 0)], Vec::new());
        while let Some((from, to, halvings)) = parts.pop() {
            let (start, end) = (step.at(from), step.at(to));
            let ([dx, dy], reach) = reach(geometry, start, end);
            let is_bent =
                geometry == Geometry::Sphere && dx.abs() * (dx.abs() + dy.abs()) > NEARLY_STRAIGHT;
            if is_bent && halvings < MOST_HALVINGS {
                if self.is_near(geometry, start, end) {
                    let middle = f64::midpoint(from, to);
                    parts.extend([(from, middle, halvings + 1), (middle, to, halvings + 1)]);
                }
                continue;
            }
            self.visit(1, &reach, &mut |&edge| {
                let [x, y, x_end, y_end] = edge;
                let side = (x - start[0]) * (y_end - y) - (y - start[1]) * (x_end - x);
                let share = side / (dx * (y_end - y) - dy * (x_end - x));
                // Rounding must not hide a crossing between two parts.
                if (-MARGIN..=1.0 + MARGIN).contains(&share) {
                    let fraction = from + share.clamp(0.0, 1.0) * (to - from);
                    found.push(Crossing { fraction, edge });
                }
            });
        }
        found
    }

    /// Calls `meet` with each edge under `node` whose bounds touch `area`.
    fn visit(&self, node: usize, area: &Bounds, meet: &mut impl FnMut(&Edge)) {
        if !touch(&self.tree[node], area) {
            return;
        }
        if let Some(leaf) = node.checked_sub(self.tree.len() / 2) {
            let edges = self.edges.iter().skip(leaf * EDGES_PER_LEAF).take(EDGES_PER_LEAF);
            edges.filter(|edge| touch(&bounds(edge), area)).for_each(meet);
        } else {
            self.visit(2 * node, area, meet);
            self.visit(2 * node + 1, area, meet);
        }
    }
}

/// How far a step goes along each axis, and a box that holds all of it.
#[inline(always)]
fn reach(
    geometry: Geometry,
    [x, y, _]: Position,
    [x_end, y_end, _]: Position,
) -> ([f64; 2], Bounds) {
    if geometry != Geometry::Sphere {
        return ([x_end - x, y_end - y], bounds(&[x, y, x_end, y_end]));
    }
    // A great circle never turns back in longitude, and strays towards a pole by less than this.
    let east = eastward(x, x_end);
    let bulge = east * east.to_radians() / 6.0;
    let x_end = if east == x_end - x { x_end } else { x + east };
    let [left, bottom, right, top] = bounds(&[x, y, x_end, y_end]);
    ([east, y_end - y], [left, bottom - bulge, right, top + bulge])
}

#[inline(always)]
fn bounds(&[x0, y0, x1, y1]: &Edge) -> Bounds {
    let ordered = |a: f64, b: f64| if a < b { (a, b) } else { (b, a) };
    let ((left, right), (bottom, top)) = (ordered(x0, x1), ordered(y0, y1));
    [left, bottom, right, top]
}

fn union(a: Bounds, b: Bounds) -> Bounds {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}

#[inline(always)]
fn touch(a: &Bounds, b: &Bounds) -> bool {
    (a[0] <= b[2]) & (b[0] <= a[2]) & (a[1] <= b[3]) & (b[1] <= a[3])
}
