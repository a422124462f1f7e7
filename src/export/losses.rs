//! The list of what an export could not carry over.

use super::Origin;

/// Each loss once, in the order in which they were met.
#[derive(Debug, Default)]
pub(super) struct Losses(Vec<(String, usize)>);

impl Losses {
    /// A loss that concerns the whole export.
    pub(super) fn state(&mut self, loss: &str) {
        self.tally(loss);
    }

    /// One more case of a loss whose cases are worth counting.
    pub(super) fn count(&mut self, loss: &str) {
        *self.tally(loss) += 1;
    }

    pub(super) fn of_trimming(&mut self, origin: &Origin) {
        if origin.is_trimmed {
            self.state(
                "sample data is missing: this GSF set was trimmed to the bytes that its songs \
                 read, and the holes have been filled in",
            );
        }
    }

    fn tally(&mut self, loss: &str) -> &mut usize {
        let index = self.0.iter().position(|(known, _)| known == loss).unwrap_or_else(|| {
            self.0.push((loss.into(), 0));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }

    pub(super) fn into_list(self) -> Vec<String> {
        let phrase = |(loss, cases)| match cases {
            0 => loss,
            1 => format!("{loss} (1 case)"),
            _ => format!("{loss} ({cases} cases)"),
        };
        self.0.into_iter().map(phrase).collect()
    }
}
