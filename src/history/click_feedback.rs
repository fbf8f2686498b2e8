//! What the ranking learns from clicks. It is kept in fixed point, because integer sums are exact:
//! tabs can merge in any order, and forgetting an event subtracts precisely what it added.

use crate::config::COEFFICIENT_COUNT;

/// One click's lift, its target, and then its gradient: of the position bias first, so
/// that the gradient of a new feature can be appended. `ranking::model` defines them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClickFeedback {
    values: [i16; Self::MAX_LENGTH],
    length: u8,
}

/// A click that teaches nothing.
impl Default for ClickFeedback {
    fn default() -> Self {
        Self { values: [0; Self::MAX_LENGTH], length: Self::OPAQUE_LENGTH as u8 }
    }
}

impl ClickFeedback {
    /// Values of this length are kept and not learnt from. Version 0.1.0 stored its own four.
    pub(crate) const OPAQUE_LENGTH: usize = 4;
    pub(crate) const MAX_LENGTH: usize = COEFFICIENT_COUNT + 2;

    /// Sets the value at `index`, which must be below [`Self::MAX_LENGTH`].
    #[inline(never)]
    pub(crate) fn set_value(&mut self, index: usize, value: f64) {
        self.values[index] = value as i16;
        self.length = self.length.max(index as u8 + 1);
    }

    /// `None` if the click teaches nothing.
    pub(crate) fn get_lift(&self) -> Option<i16> {
        (usize::from(self.length) > Self::OPAQUE_LENGTH).then_some(self.values[0])
    }

    pub(crate) fn get_values(&self) -> &[i16] {
        &self.values[..self.length.into()]
    }
}

/// The lower triangle of Σ v vᵀ over the clicks' values v.
#[derive(Default)]
pub(crate) struct ClickTotals {
    products: [[f64; ClickFeedback::MAX_LENGTH]; ClickFeedback::MAX_LENGTH],
    pub count: i32,
}

impl ClickTotals {
    /// `sign` is 1 to add the click, or -1 to remove it.
    pub fn add(&mut self, feedback: &ClickFeedback, sign: i32) {
        if feedback.get_lift().is_none() {
            return;
        }
        let values = feedback.get_values();
        self.count += sign;
        for (row, (products, &value)) in self.products.iter_mut().zip(values).enumerate() {
            if value != 0 {
                let factor = f64::from(sign * i32::from(value));
                for (product, &other) in products.iter_mut().zip(&values[..=row]) {
                    *product += factor * f64::from(other);
                }
            }
        }
    }

    pub fn get_product(&self, first: usize, second: usize) -> f64 {
        self.products[first.max(second)][first.min(second)]
    }
}
