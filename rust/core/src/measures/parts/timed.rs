//! What the measures with a time window share: the rule for the ends, and a clock that repeats.

use crate::bounds::Bounds;
use crate::curves::{Columns, Curve, Size};
use crate::measures::{Alignment, Detail, Kernel, Measure};
use crate::simd::Level;
use crate::threads::Stop;
use crate::window::{Span, TimeWindow};

/// A cutoff that no pair meets. The kernels of a [`Timed`] measure spend nothing on such a pair.
const SKIP: f64 = -1.0;

/// Hands a measure, whose objects wait at their ends, only the pairs that are at a finite distance,
/// and each on one day.
pub(crate) struct Timed {
    waiting: Box<dyn Measure>,
    window: TimeWindow,
    no_path: fn() -> Detail,
}

impl Timed {
    /// `no_path` gives the detail of an infinite distance.
    pub fn boxed(
        waiting: impl Measure + 'static,
        window: Option<TimeWindow>,
        no_path: fn() -> Detail,
    ) -> Box<dyn Measure> {
        let waiting = Box::new(waiting);
        match window {
            Some(window) => Box::new(Self { waiting, window, no_path }),
            None => waiting,
        }
    }
}

impl Measure for Timed {
    fn columns(&self) -> Columns {
        self.waiting.columns()
    }

    fn kernel<'a>(&'a self, level: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        let [same_day, other_day] = [(); 2].map(|()| self.waiting.kernel(level, stop));
        let (row, columns, spans, is_loaded, delayed) = Default::default();
        let window = self.window;
        Box::new(TimedKernel {
            window,
            same_day,
            other_day,
            row,
            columns,
            spans,
            is_loaded,
            delayed,
        })
    }

    fn align(&self, a: Curve, b: Curve, level: Level, stop: &Stop) -> Alignment {
        let Some([first, second]) = self.window.delays(Span::of(a), Span::of(b)) else {
            return Alignment { distance: f64::INFINITY, detail: (self.no_path)() };
        };
        self.waiting.align(Curve { delay: first, ..a }, Curve { delay: second, ..b }, level, stop)
    }

    fn bounds(&self) -> Bounds<'_> {
        self.waiting.bounds()
    }

    fn time_window(&self) -> Option<TimeWindow> {
        Some(self.window)
    }

    fn effort(&self, curve: Curve) -> f64 {
        self.waiting.effort(curve)
    }

    fn refusal(&self, size: Size) -> Option<&'static str> {
        self.waiting.refusal(size)
    }
}

/// A pair of which one curve is moved to the other's day.
struct Delayed {
    column: usize,
    delays: [f64; 2],
    cutoff: f64,
}

struct TimedKernel<'a> {
    window: TimeWindow,
    /// It is given the columns only once a pair needs them, and then keeps them for all rows.
    same_day: Box<dyn Kernel<'a> + 'a>,
    is_loaded: bool,
    other_day: Box<dyn Kernel<'a> + 'a>,
    row: Curve<'a>,
    columns: Vec<Curve<'a>>,
    spans: Vec<Span>,
    delayed: Vec<Delayed>,
}

impl<'a> TimedKernel<'a> {
    fn run(&mut self, cells: &mut [f64], method: fn(&mut (dyn Kernel<'a> + 'a), &mut [f64])) {
        let (span, mut needs_same_day) = (Span::of(self.row), false);
        self.delayed.clear();
        for (column, (cell, &other)) in cells.iter_mut().zip(&self.spans).enumerate() {
            match self.window.delays(span, other) {
                None => *cell = SKIP,
                Some([0.0, 0.0]) => needs_same_day = true,
                Some(delays) => {
                    let cutoff = std::mem::replace(cell, SKIP);
                    self.delayed.push(Delayed { column, delays, cutoff });
                }
            }
        }

        if needs_same_day {
            if !std::mem::replace(&mut self.is_loaded, true) {
                self.same_day.set_columns(&self.columns);
            }
            self.same_day.set_row(self.row);
            method(&mut *self.same_day, cells);
        } else {
            cells.fill(f64::INFINITY);
        }

        self.delayed.sort_by(|a, b| a.delays[0].total_cmp(&b.delays[0]));
        for pairs in self.delayed.chunk_by(|a, b| a.delays[0] == b.delays[0]) {
            let column =
                |pair: &Delayed| Curve { delay: pair.delays[1], ..self.columns[pair.column] };
            self.other_day.set_row(Curve { delay: pairs[0].delays[0], ..self.row });
            self.other_day.set_columns(&Vec::from_iter(pairs.iter().map(column)));
            let mut found = Vec::from_iter(pairs.iter().map(|pair| pair.cutoff));
            method(&mut *self.other_day, &mut found);
            pairs.iter().zip(found).for_each(|(pair, found)| cells[pair.column] = found);
        }
    }
}

impl<'a> Kernel<'a> for TimedKernel<'a> {
    fn set_row(&mut self, row: Curve<'a>) {
        self.row = row;
    }

    fn set_columns(&mut self, columns: &[Curve<'a>]) {
        columns.clone_into(&mut self.columns);
        self.spans.clear();
        self.spans.extend(columns.iter().copied().map(Span::of));
        self.is_loaded = false;
    }

    fn compare(&mut self, cells: &mut [f64]) {
        self.run(cells, Kernel::compare);
    }

    fn decide(&mut self, cells: &mut [f64]) {
        self.run(cells, Kernel::decide);
    }

    fn estimate(&mut self, cells: &mut [f64]) {
        self.run(cells, Kernel::estimate);
    }
}
