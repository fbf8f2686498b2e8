//! The model as data: a normal prior for each coefficient.

use crate::config::{COEFFICIENT_COUNT, ModelFile};

/// One value for each feature, and then one for the position bias.
pub type Coefficients = [f64; COEFFICIENT_COUNT];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    pub means: Coefficients,
    /// Between users.
    pub variances: Coefficients,
}

impl Model {
    /// Overwrites the values that `file` gives.
    pub(crate) fn apply_file(&mut self, file: &ModelFile) {
        let slots = self.means.iter_mut().zip(&mut self.variances);
        for ((mean, variance), given) in slots.zip(&file.coefficients) {
            *mean = given.mean.unwrap_or(*mean);
            *variance = given.variance.unwrap_or(*variance);
        }
    }
}
