//! The kernels that walk along tracks, against plain ways to the same answers.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use waykin_core::geometry::positions::{Position, Step, from_local, to_local};
use waykin_core::geometry::zone::Zone;
use waykin_core::steps::{self, Clip, Log, Ticks};
use waykin_core::together::{self, Likeness, Movers, Rules};
use waykin_core::{Curves, Error, Geometry, Run, levels};

const SECOND: f64 = 1e6;
/// A town, the antimeridian, and a few hundred metres from the pole. No origin means the plane.
const ORIGINS: [Option<Position>; 4] =
    [None, Some([8.0, 47.0, 0.0]), Some([180.0, -17.0, 0.0]), Some([30.0, 89.997, 0.0])];

/// For each step, the metres east and north, and the seconds.
type Walk = Vec<(f64, f64, u8)>;

fn walks() -> impl Strategy<Value = Vec<Walk>> {
    vec(vec((-90.0..110.0, -100.0..100.0, 1..20_u8), 2..80), 2..6)
}

fn serially<T>(work: impl FnOnce(&mut Run) -> Result<T, Error>) -> T {
    work(&mut Run { level: levels()[0].1, threads: 1, poll: &mut |_| true }).unwrap()
}

struct Tracks {
    geometry: Geometry,
    offsets: Vec<i64>,
    points: Vec<f64>,
    ticks: Vec<f64>,
    gaps: Vec<bool>,
}

impl Tracks {
    fn new(walks: &[Walk], origin: Option<Position>) -> Self {
        let (mut offsets, mut points, mut ticks) = (vec![0], vec![], vec![]);
        for walk in walks {
            let (mut at, mut time) = ([0.0; 3], 0.0);
            for &(east, north, seconds) in walk {
                (at, time) = ([at[0] + east, at[1] + north, 0.0], time + f64::from(seconds));
                let [x, y, _] = origin.map_or(at, |origin| from_local(origin, at));
                points.extend([if origin.is_some() && x > 180.0 { x - 360.0 } else { x }, y]);
                ticks.push(time * SECOND);
            }
            offsets.push(ticks.len() as i64);
        }
        let geometry = if origin.is_some() { Geometry::Sphere } else { Geometry::Plane };
        Self { geometry, offsets, points, gaps: vec![false; ticks.len()], ticks }
    }

    fn log(&self) -> Log<'_> {
        let points = Some((self.geometry, &self.points[..]));
        Log::new(&self.offsets, points, Some(Ticks::Real(&self.ticks))).unwrap()
    }

    fn curves(&self) -> Curves {
        let offsets = self.offsets.iter().map(|&offset| offset as usize).collect();
        let points = Some((self.geometry, &self.points[..]));
        serially(|run| Curves::new(offsets, points, Some(&self.ticks), None, run))
    }

    /// Where a mover is that goes straight from each of `rows` to the next.
    fn at(&self, rows: impl IntoIterator<Item = usize>, time: f64) -> Option<Position> {
        let (log, rows) = (self.log(), Vec::from_iter(rows));
        rows.windows(2).find_map(|step| {
            let share = (time - self.ticks[step[0]]) / log.elapsed(step[0], step[1]);
            let way = || Step::new(self.geometry, log.position(step[0]), log.position(step[1]));
            (0.0..=1.0).contains(&share).then(|| way().at(share))
        })
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn encounters_hold_just_the_near_moments(
        walks in walks(), origin in 0..4_usize, radius in 10.0..400.0_f64,
    ) {
        let tracks = Tracks::new(&walks, ORIGINS[origin]);
        let (log, curves) = (tracks.log(), tracks.curves());
        let owners = Vec::from_iter(0..walks.len() as i64);
        let movers = Movers { curves: &curves, gaps: &tracks.gaps, owners: &owners };
        let rules = Rules {
            radius, min_speed: 0.0, min_duration: 0.0, max_break: 0.0, owners_are_sure: true,
            most: usize::MAX,
        };
        let found = serially(|run| together::encounters(movers, None, tracks.geometry, rules, run));
        for (i, j) in (0..walks.len()).flat_map(|j| (0..j).map(move |i| (i, j))) {
            for time in (0..300).map(|count| (f64::from(count) * 2.3 + 0.05) * SECOND) {
                let both = tracks.at(log.rows(i), time).zip(tracks.at(log.rows(j), time));
                let apart = both.map_or(f64::INFINITY, |(a, b)| tracks.geometry.distance(a, b));
                let listed = found.iter().filter(|met| {
                    (met.i, met.j) == (i, j) && (met.start..=met.end).contains(&time)
                });
                if (apart - radius).abs() > 1e-3 {
                    prop_assert_eq!(listed.count(), usize::from(apart < radius));
                }
            }
        }
    }

    #[test]
    fn a_part_of_a_track_is_found_where_it_is(
        walks in walks(), origin in 0..4_usize, start in 0.0..1.0_f64,
    ) {
        let tracks = Tracks::new(&walks, ORIGINS[origin]);
        let log = tracks.log();
        let first = (start * (walks[0].len() - 1) as f64) as usize;
        let last = (first + 3).min(walks[0].len() - 1);
        let (offsets, points) = ([0, (last + 1 - first) as i64], &tracks.points[2 * first..2 * last + 2]);
        let route = Log::new(&offsets, Some((tracks.geometry, points)), None).unwrap();
        for likeness in [Likeness::Frechet, Likeness::DiscreteFrechet, Likeness::Dtw] {
            let found = serially(|run| together::passes(&route, &log, &tracks.gaps, likeness, 0.1, run));
            prop_assert_eq!(found.len(), 1);
            let miss = (found[0].first - first as f64).abs() + (found[0].last - last as f64).abs();
            prop_assert!(miss < 1e-3 && found[0].distance < 1e-3, "{:?}", found);
        }
    }

    #[test]
    fn clipping_keeps_just_the_fixes_inside(walks in walks(), side in 50.0..900.0_f64) {
        let tracks = Tracks::new(&walks, None);
        let corners = [[-side, -side], [side, -side], [side, side], [-side, side], [-side, -side]];
        let edges = Vec::from_iter(corners.windows(2).flatten().flatten().copied());
        let (log, spans) = (tracks.log(), vec![[f64::NEG_INFINITY, f64::INFINITY]; walks.len()]);
        let zone = Some(Zone::new(&edges).unwrap());
        let clip = Clip { log, gaps: &tracks.gaps, zone, spans: &spans, cuts: true };
        let ends = serially(|run| clip.pieces(run));
        let kept = ends.chunks(2).flat_map(|piece| {
            piece[0].row + usize::from(piece[0].cut.is_some())..=piece[1].row
        });
        let inside = (0..log.fixes()).filter(|&row| log.position(row).iter().all(|at| at.abs() <= side));
        prop_assert_eq!(Vec::from_iter(kept), Vec::from_iter(inside));
    }

    #[test]
    fn a_simplified_track_stays_near(
        walks in walks(), origin in 0..4_usize, tolerance in 0.0..300.0_f64,
    ) {
        let tracks = Tracks::new(&walks, ORIGINS[origin]);
        let (log, curves) = (tracks.log(), tracks.curves());
        let kept = serially(|run| steps::simplify(&curves, tracks.geometry, tolerance, run));
        for rows in (0..walks.len()).map(|track| log.rows(track)) {
            for row in rows.clone() {
                let there = tracks.at(rows.clone().filter(|&row| kept[row]), tracks.ticks[row]);
                let error = tracks.geometry.distance(there.unwrap(), log.position(row));
                prop_assert!(error <= tolerance + 1e-3);
            }
        }
    }

    #[test]
    fn stops_last_and_stay_in_their_discs(
        walks in walks(), origin in 0..4_usize, radius in 50.0..400.0_f64,
    ) {
        let tracks = Tracks::new(&walks, ORIGINS[origin]);
        let (log, least) = (tracks.log(), 60.0 * SECOND);
        let found = serially(|run| steps::stops::stops(&log, &tracks.gaps, radius, least, run));
        for (track, stays) in found.iter().enumerate() {
            prop_assert!(stays.is_sorted_by(|a, b| a.last < b.first));
            for stay in stays {
                let [first, last] = [stay.first, stay.last].map(|fix| log.rows(track).start + fix);
                let is_out = |row| tracks.geometry.distance(log.position(row), stay.center) > radius + 1e-6;
                prop_assert!(log.elapsed(first, last) >= least);
                prop_assert!(!(first..last).any(|row| is_out(row) && is_out(row + 1)));
            }
        }
    }

    /// Short steps take series and parabolas, and long ones sines. All must agree.
    #[test]
    fn steps_of_every_length_follow_the_great_circle(
        latitude in -89.9..89.9_f64, bearing in 0.0..6.3_f64, digits in 0.0..7.0_f64,
        share in 0.0..1.0_f64,
    ) {
        let (start, length) = ([179.9, latitude, 0.0], 10_f64.powf(digits));
        let end = from_local(start, [length * bearing.sin(), length * bearing.cos(), 0.0]);
        let [east, north, _] = to_local(start, Step::new(Geometry::Sphere, start, end).at(share));
        let along = share * length;
        prop_assert!((east - along * bearing.sin()).hypot(north - along * bearing.cos()) < 1e-5);
        prop_assert!((Geometry::Sphere.distance(start, end) / length - 1.0).abs() < 1e-8);
    }
}
