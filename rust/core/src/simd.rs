//! One arithmetic for a single number and for a vector of any width.
//!
//! Formulas are written once over [`Real`]. It offers only operations that IEEE 754 rounds in
//! one way, and no NaN reaches a minimum, so in double precision every instruction set gives the
//! same bits.
//!
//! Everything between [`vectorize!`] and a [`Lanes`] operation must be `#[inline(always)]`.
//! Code that is not inlined still gives right answers, but about twenty times more slowly.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Sub};

pub use fearless_simd::Level;
use fearless_simd::SimdFloatElement;
use fearless_simd::prelude::*;

/// The most lanes of `f64` that any instruction set has.
pub(crate) const MAX_LANES: usize = 8;

/// What a lane holds.
pub(crate) trait Float: SimdFloatElement + Into<f64> + 'static {
    const IS_SINGLE: bool;

    /// The nearest to `value`.
    fn nearest(value: f64) -> Self;
    /// See [`Real::plus_units`].
    fn plus_units<S: Simd>(count: Self::Native<S>, units: Self::Native<S>) -> Self::Native<S>;
    /// See [`Real::shorter`].
    fn shorter<S: Simd>(a: Self::Native<S>, b: Self::Native<S>) -> Self::Native<S>;
    /// See [`Real::longer`].
    fn longer<S: Simd>(a: Self::Native<S>, b: Self::Native<S>) -> Self::Native<S>;
}

#[rustfmt::skip]
impl Float for f64 {
    const IS_SINGLE: bool = false;
    #[inline(always)] fn nearest(value: f64) -> Self { value }
    #[inline(always)] fn plus_units<S: Simd>(count: S::f64s, units: S::f64s) -> S::f64s { count + units }
    #[inline(always)] fn shorter<S: Simd>(a: S::f64s, b: S::f64s) -> S::f64s { a.min(b) }
    #[inline(always)] fn longer<S: Simd>(a: S::f64s, b: S::f64s) -> S::f64s { a.max(b) }
}

#[rustfmt::skip]
impl Float for f32 {
    const IS_SINGLE: bool = true;
    #[inline(always)] fn nearest(value: f64) -> Self { value as f32 }
    #[inline(always)] fn shorter<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s { a.bitcast::<S::i32s>().min(b.bitcast::<S::i32s>()).bitcast() }
    #[inline(always)] fn longer<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s { a.bitcast::<S::i32s>().max(b.bitcast::<S::i32s>()).bitcast() }

    #[inline(always)]
    fn plus_units<S: Simd>(count: S::f32s, units: S::f32s) -> S::f32s {
        let (simd, infinite) = (count.token(), f32::INFINITY.to_bits());
        let units: S::i32s = (units + 0.5).min(S::f32s::splat(simd, infinite as f32)).to_int();
        let sum = count.bitcast::<S::u32s>() + units.bitcast::<S::u32s>();
        sum.min(S::u32s::splat(simd, infinite)).bitcast()
    }
}

/// A number, or several that are treated alike.
pub(crate) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Mul<f64, Output = Self>
{
    type Element: Float;
    /// The outcome of a comparison.
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask>;
    /// How many numbers this is.
    const LANES: usize;
    const IS_SINGLE: bool = Self::Element::IS_SINGLE;

    /// `value` in every lane. `self` only proves that the CPU has the instructions.
    fn splat(self, value: f64) -> Self;
    /// Lane `k` set to `value(k)`.
    fn gather(self, value: impl Fn(usize) -> f64) -> Self;
    /// The first [`Self::LANES`] of `values`.
    fn load(self, values: &[Self::Element]) -> Self;
    /// Overwrites the first [`Self::LANES`] of `values`.
    fn store(self, values: &mut [Self::Element]);
    /// The number in one lane.
    fn lane(self, lane: usize) -> f64;
    /// The smallest lane.
    fn least(self) -> f64;
    /// The largest lane.
    fn greatest(self) -> f64;
    /// The minimum, without the slow NaN rules of [`f64::min`].
    fn lesser(self, other: Self) -> Self;
    /// The maximum, without the slow NaN rules of [`f64::max`].
    fn greater(self, other: Self) -> Self;
    /// The minimum, if at most one of the two is negative. Such floats are ordered as their bits
    /// are, so single precision can use the ports that multiplications leave idle.
    #[inline(always)]
    fn shorter(self, other: Self) -> Self {
        self.lesser(other)
    }
    /// The maximum, likewise.
    #[inline(always)]
    fn longer(self, other: Self) -> Self {
        self.greater(other)
    }
    /// The square root.
    fn root(self) -> Self;
    /// `self * factor + term`, rounded once. CPUs from before AVX2 emulate this, slowly,
    /// or in single precision round twice.
    fn fused(self, factor: Self, term: Self) -> Self;
    /// `self - first * second`, fused only in single precision.
    fn minus_product(self, first: Self, second: Self) -> Self;
    /// Adds to a count. A vector in single precision rounds the `units` to a whole number, and keeps
    /// the count in its *bits*, which are ordered as the floats are. So it is exact up to infinity.
    #[inline(always)]
    fn plus_units(self, units: Self) -> Self {
        self + units
    }
    /// Where `self <= other`.
    fn at_most(self, other: Self) -> Self::Mask;
    /// `yes` where `mask` holds and `no` elsewhere.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Whether `mask` holds in every lane.
    fn all(mask: Self::Mask) -> bool;
    /// Whether `mask` holds in some lane.
    fn any(mask: Self::Mask) -> bool;

    /// `self * factor + term`, fused only where the last bit may depend on the CPU.
    #[inline(always)]
    fn times_plus(self, factor: Self, term: Self) -> Self {
        if Self::IS_SINGLE { self.fused(factor, term) } else { term + self * factor }
    }

    /// `self` where `mask` holds and infinity elsewhere.
    #[inline(always)]
    fn only_if(self, mask: Self::Mask) -> Self {
        Self::select(mask, self, self.splat(f64::INFINITY))
    }
}

/// A [`Real`] that is stored as `f64`.
pub(crate) trait Double: Real<Element = f64> {}
impl<V: Real<Element = f64>> Double for V {}

#[rustfmt::skip]
impl Real for f64 {
    type Element = f64;
    type Mask = bool;
    const LANES: usize = 1;

    #[inline(always)] fn splat(self, value: f64) -> Self { value }
    #[inline(always)] fn gather(self, value: impl Fn(usize) -> f64) -> Self { value(0) }
    #[inline(always)] fn load(self, values: &[f64]) -> Self { values[0] }
    #[inline(always)] fn store(self, values: &mut [f64]) { values[0] = self }
    #[inline(always)] fn lane(self, _: usize) -> f64 { self }
    #[inline(always)] fn least(self) -> f64 { self }
    #[inline(always)] fn greatest(self) -> f64 { self }
    #[inline(always)] fn lesser(self, other: Self) -> Self { if self < other { self } else { other } }
    #[inline(always)] fn greater(self, other: Self) -> Self { if self > other { self } else { other } }
    #[inline(always)] fn root(self) -> Self { self.sqrt() }
    #[inline(always)] fn fused(self, factor: Self, term: Self) -> Self { self.mul_add(factor, term) }
    #[inline(always)] fn minus_product(self, first: Self, second: Self) -> Self { self - first * second }
    #[inline(always)] fn at_most(self, other: Self) -> bool { self <= other }
    #[inline(always)] fn select(mask: bool, yes: Self, no: Self) -> Self { if mask { yes } else { no } }
    #[inline(always)] fn all(mask: bool) -> bool { mask }
    #[inline(always)] fn any(mask: bool) -> bool { mask }
}

/// The widest vector of `E` that instruction set `S` has.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd, E: Float>(E::Native<S>);

impl<S: Simd, E: Float> Lanes<S, E> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self(E::Native::<S>::splat(simd, E::nearest(0.0)))
    }
}

#[rustfmt::skip]
impl<S: Simd, E: Float> Real for Lanes<S, E> {
    type Element = E;
    type Mask = <E::Native<S> as SimdBase<S>>::Mask;
    const LANES: usize = E::Native::<S>::LEN;

    #[inline(always)] fn splat(self, value: f64) -> Self { Self(E::Native::<S>::splat(self.0.token(), E::nearest(value))) }
    #[inline(always)] fn gather(self, value: impl Fn(usize) -> f64) -> Self { Self(E::Native::<S>::from_fn(self.0.token(), #[inline(always)] |lane| E::nearest(value(lane)))) }
    #[inline(always)] fn load(self, values: &[E]) -> Self { Self(E::Native::<S>::from_slice(self.0.token(), &values[..Self::LANES])) }
    #[inline(always)] fn store(self, values: &mut [E]) { self.0.store_slice(&mut values[..Self::LANES]) }
    #[inline(always)] fn lane(self, lane: usize) -> f64 { self.0[lane].into() }
    #[inline(always)] fn least(self) -> f64 { self.0.reduce_min().into() }
    #[inline(always)] fn greatest(self) -> f64 { self.0.reduce_max().into() }
    #[inline(always)] fn lesser(self, other: Self) -> Self { Self(self.0.min(other.0)) }
    #[inline(always)] fn greater(self, other: Self) -> Self { Self(self.0.max(other.0)) }
    #[inline(always)] fn shorter(self, other: Self) -> Self { Self(E::shorter::<S>(self.0, other.0)) }
    #[inline(always)] fn longer(self, other: Self) -> Self { Self(E::longer::<S>(self.0, other.0)) }
    #[inline(always)] fn root(self) -> Self { Self(self.0.sqrt()) }
    #[inline(always)] fn fused(self, factor: Self, term: Self) -> Self { Self(if E::IS_SINGLE { self.0.mul_add(factor.0, term.0) } else { self.0.mul_add_precise(factor.0, term.0) }) }
    #[inline(always)] fn minus_product(self, first: Self, second: Self) -> Self { if E::IS_SINGLE { Self(-first.0).fused(second, self) } else { self - first * second } }
    #[inline(always)] fn plus_units(self, units: Self) -> Self { Self(E::plus_units::<S>(self.0, units.0)) }
    #[inline(always)] fn at_most(self, other: Self) -> Self::Mask { self.0.simd_le(other.0) }
    #[inline(always)] fn select(mask: Self::Mask, yes: Self, no: Self) -> Self { Self(mask.select(yes.0, no.0)) }
    #[inline(always)] fn all(mask: Self::Mask) -> bool { mask.all_true() }
    #[inline(always)] fn any(mask: Self::Mask) -> bool { mask.any_true() }
}

macro_rules! forward_operator {
    ($name:ident $method:ident) => {
        impl<S: Simd, E: Float> $name for Lanes<S, E> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    };
}
forward_operator!(Add add);
forward_operator!(Sub sub);
forward_operator!(Mul mul);
forward_operator!(Div div);

impl<S: Simd, E: Float> Mul<f64> for Lanes<S, E> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self(self.0 * E::nearest(factor))
    }
}

/// Compiles `$body` for every instruction set, with `$zero` a zero of its widest vector, and runs
/// the one that `$level` names. The lanes hold `f64` unless a type is given.
macro_rules! vectorize {
    ($level:expr, $zero:ident => $body:expr) => {
        $crate::simd::vectorize!($level, $zero: f64 => $body)
    };
    ($level:expr, $zero:ident: $element:ty => $body:expr) => {
        fearless_simd::dispatch!($level, simd => {
            let $zero = $crate::simd::Lanes::<_, $element>::zero(simd);
            $body
        })
    };
}
pub(crate) use vectorize;

/// Reusable space that starts on a cache line, so that no vector straddles two.
#[derive(Default)]
pub(crate) struct Aligned<E = f64>(Vec<E>);

impl<E: Float> Aligned<E> {
    /// Room for `len` numbers. Asking again for the same length keeps their values.
    #[inline(always)]
    pub fn take(&mut self, len: usize) -> &mut [E] {
        let line = 64 / size_of::<E>();
        if self.0.len() < len + line {
            self.0 = vec![E::default(); len + line];
        }
        let start = self.0.as_ptr().align_offset(64).min(line);
        &mut self.0[start..start + len]
    }
}

/// The instruction sets that this CPU has, by name, the widest first.
pub fn levels() -> Vec<(&'static str, Level)> {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let optional = [
        ("avx512", Level::new().as_avx512().map(Level::Avx512)),
        ("avx2", Level::new().as_avx2().map(Level::Avx2)),
    ];
    #[cfg(target_arch = "aarch64")]
    let optional = [("neon", Level::new().as_neon().map(Level::Neon))];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
    let optional: [(&str, Option<Level>); 0] = [];

    let present = optional.into_iter().filter_map(|(name, level)| Some((name, level?)));
    present.chain([("baseline", Level::baseline())]).collect()
}
