//! The list of what a conversion could not carry over.

/// Each loss once, in the order in which they were met.
#[derive(Debug, Clone, Default)]
pub(crate) struct Losses(Vec<(String, usize)>);

impl Losses {
    /// A loss that concerns the whole conversion.
    pub(crate) fn state(&mut self, loss: &str) {
        self.tally(loss);
    }

    /// One more case of a loss whose cases are worth counting.
    pub(crate) fn count(&mut self, loss: &str) {
        *self.tally(loss) += 1;
    }

    fn tally(&mut self, loss: &str) -> &mut usize {
        let index = self.0.iter().position(|(known, _)| known == loss).unwrap_or_else(|| {
            self.0.push((loss.into(), 0));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }

    pub(crate) fn into_list(self) -> Vec<String> {
        let phrase = |(loss, cases)| match cases {
            0 => loss,
            1 => format!("{loss} (1 case)"),
            _ => format!("{loss} ({cases} cases)"),
        };
        self.0.into_iter().map(phrase).collect()
    }
}
