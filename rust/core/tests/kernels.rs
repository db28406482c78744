//! The promises that every kernel makes to the engine, on every instruction set of this CPU.

use std::num::NonZeroUsize;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use waykin_core::measures::{self, Measure, Order, Speed};
use waykin_core::{
    Curves, Ends, Error, Geometry, Level, Run, Stop, TimeWindow, Window, levels, pairs,
    poisson_binomial,
};

/// x, y and the time since the fix before, on a coarse grid so that ties are common.
type Trip = Vec<(u8, u8, u8)>;

fn trips() -> impl Strategy<Value = Vec<Trip>> {
    vec(vec((0..6_u8, 0..6_u8, 0..4_u8), 1..24), 1..12)
}

fn serially<T>(level: Level, work: impl FnOnce(&mut Run) -> Result<T, Error>) -> T {
    work(&mut Run { level, threads: 1, poll: &mut |_| true }).unwrap()
}

fn curves(trips: &[Trip], geometry: Geometry, measure: &dyn Measure) -> Curves {
    let (mut offsets, mut points, mut times, mut places) = (vec![0], vec![], vec![], vec![]);
    for trip in trips {
        let mut time = 0.0;
        for &(x, y, wait) in trip {
            time += f64::from(wait);
            points.extend([f64::from(x) * 0.3, f64::from(y) * 0.7]);
            times.push(time);
            places.push(u32::from(x));
        }
        offsets.push(times.len());
    }
    let columns = measure.columns();
    let points = (columns.dims > 0).then_some((geometry, &points[..]));
    let (times, places) =
        (columns.times.then_some(&times[..]), columns.places.then_some(&places[..]));
    serially(Level::new(), |run| Curves::new(offsets, points, times, places, run))
}

fn every_measure(geometry: Geometry) -> Vec<Box<dyn Measure>> {
    let [wait, strict] =
        [Ends::Wait, Ends::Strict].map(|ends| TimeWindow::new(3.0, ends, None).unwrap());
    let wrapping = TimeWindow::new(1.3, Ends::Overlap, Some(7.7)).unwrap();
    let tolerance = if geometry == Geometry::Sphere { 1e5 } else { 1.0 };
    let mut all = vec![
        measures::frechet(geometry, None, Speed::Constant),
        measures::frechet(geometry, Some(wait), Speed::Constant),
        measures::frechet(geometry, Some(strict), Speed::Varying),
        measures::frechet(geometry, Some(wrapping), Speed::Constant),
        measures::metric_edit(geometry, Order::Any),
        measures::metric_edit(geometry, Order::InsertFirst),
        measures::erp(geometry, &[1.0, 1.0]),
        measures::edr(geometry, tolerance),
        measures::lcss(geometry, tolerance),
        measures::hausdorff(geometry),
        measures::sspd(geometry),
        Ok(measures::edit(true)),
        Ok(measures::jaccard(NonZeroUsize::MIN)),
    ];
    for window in
        [None, Some(Window::Time(wait)), Some(Window::Time(wrapping)), Some(Window::Band(1))]
    {
        all.extend([measures::dtw(geometry, window), measures::discrete_frechet(geometry, window)]);
    }
    all.into_iter().map(Result::unwrap).collect()
}

fn plain_dtw(a: &Trip, b: &Trip) -> f64 {
    let mut table = vec![vec![f64::INFINITY; b.len() + 1]; a.len() + 1];
    table[0][0] = 0.0;
    for (i, p) in a.iter().enumerate() {
        for (j, q) in b.iter().enumerate() {
            let apart = (0.3 * (f64::from(p.0) - f64::from(q.0)))
                .hypot(0.7 * (f64::from(p.1) - f64::from(q.1)));
            table[i + 1][j + 1] = apart + table[i][j].min(table[i][j + 1]).min(table[i + 1][j]);
        }
    }
    table[a.len()][b.len()]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn dtw_is_the_plain_recurrence(trips in trips()) {
        let measure = measures::dtw(Geometry::Plane, None).unwrap();
        let curves = curves(&trips, Geometry::Plane, &*measure);
        for (_, level) in levels() {
            let mut matrix = vec![0.0; trips.len().pow(2)];
            serially(level, |run| pairs::cdist(&*measure, &curves, &curves, pairs::Precision::Double, &mut matrix, run));
            let plain = trips.iter().flat_map(|a| trips.iter().map(move |b| plain_dtw(a, b)));
            prop_assert!(plain.zip(matrix).all(|(plain, found): (f64, f64)| (plain - found).abs() < 1e-10));
        }
    }

    #[test]
    fn neither_lanes_nor_cutoffs_change_a_distance_or_a_decision(trips in trips(), on_sphere: bool, share in 0.0..1.0) {
        let (geometry, stop) = (if on_sphere { Geometry::Sphere } else { Geometry::Plane }, Stop::default());
        for measure in every_measure(geometry) {
            let curves = curves(&trips, geometry, &*measure);
            let (row, columns): (_, Vec<_>) = (curves.get(0), curves.iter().collect());
            let alone = |&column| serially(Level::baseline(), |run| pairs::distance(&*measure, column, row, run));
            let exact: Vec<f64> = columns.iter().map(alone).collect();
            for (_, level) in levels() {
                let mut kernel = measure.kernel(level, &stop);
                kernel.set_row(row);
                kernel.set_columns(&columns);
                let mut at_the_cutoff = exact.clone();
                kernel.compare(&mut at_the_cutoff);
                prop_assert_eq!(&at_the_cutoff, &exact);

                for scale in [0.0, share, 1.0 - 1e-12, 1.0, 1.0 + 1e-7, 1.0 + share, 5.0] {
                    let radii = Vec::from_iter(exact.iter().map(|distance| distance.min(1e9) * scale));
                    let mut cells = radii.clone();
                    kernel.decide(&mut cells);
                    prop_assert!((0..cells.len()).all(|k| (cells[k] <= radii[k]) == (exact[k] <= radii[k])));
                }

                let mut beyond: Vec<f64> = exact.iter().map(|distance| distance.min(1e9) * share).collect();
                kernel.compare(&mut beyond);
                prop_assert!(beyond.iter().zip(&exact).all(|(found, exact)| found == exact || found.is_infinite()));
            }
        }
    }

    #[test]
    fn counts_are_the_plain_convolution(chances in vec(prop_oneof![Just(0.0), Just(1.0), 0.0..1.0, 0.0..1e-9], 0..700)) {
        let mut plain = vec![1.0];
        for chance in &chances {
            let one_fewer = [0.0].iter().chain(&plain);
            plain = plain.iter().chain(&[0.0]).zip(one_fewer).map(|(same, fewer)| same * (1.0 - chance) + fewer * chance).collect();
        }
        let baseline = poisson_binomial(&chances, Level::baseline(), &Stop::default());
        for (count, &plain) in plain.iter().enumerate() {
            let found: f64 = *baseline.masses.get(count.wrapping_sub(baseline.first)).unwrap_or(&0.0);
            prop_assert!((found - plain).abs() <= 1e-12 * plain + 1e-295);
        }
        for (_, level) in levels() {
            prop_assert_eq!(&poisson_binomial(&chances, level, &Stop::default()).masses, &baseline.masses);
        }
    }
}
