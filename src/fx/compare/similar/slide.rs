//! The kernel that slides one spectrum along another, which is done for every pair of samples.

#![allow(unsafe_code, reason = "vector instructions")]

/// So many sums stay in vector registers.
const STRETCH: usize = 64;

/// Sum `i` is that of `weight * values[start + i]` over all peaks. Also gives the highest.
pub(super) fn weighted_sums<const N: usize>(
    peaks: &[(usize, i16)],
    values: &[i16],
) -> ([i16; N], i16) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn wide<const N: usize>(peaks: &[(usize, i16)], values: &[i16]) -> ([i16; N], i16) {
            portable(peaks, values)
        }
        // SAFETY: the processor has just been found to have AVX2.
        return unsafe { wide(peaks, values) };
    }
    portable(peaks, values)
}

#[inline(always)]
fn portable<const N: usize>(peaks: &[(usize, i16)], values: &[i16]) -> ([i16; N], i16) {
    const { assert!(N.is_multiple_of(STRETCH)) };
    let mut all = [0; N];
    for (index, stretch) in all.as_chunks_mut::<STRETCH>().0.iter_mut().enumerate() {
        let mut sums = [0_i16; STRETCH];
        for &(start, weight) in peaks {
            let values = &values[start + STRETCH * index..][..STRETCH];
            for lane in 0..STRETCH {
                sums[lane] = sums[lane].wrapping_add(weight.wrapping_mul(values[lane]));
            }
        }
        *stretch = sums;
    }
    let mut highest = i16::MIN;
    for &sum in &all {
        highest = highest.max(sum);
    }
    (all, highest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_give_the_plain_sums() {
        let values: Vec<i16> = (0..200).map(|index| index * 37 % 101 - 50).collect();
        let peaks = [(0, 3), (17, -2), (72, 11)];
        let plain: [i16; 128] = std::array::from_fn(|i| {
            peaks.iter().map(|(start, weight)| weight * values[start + i]).sum()
        });
        let expected = (plain, *plain.iter().max().unwrap());
        assert_eq!(weighted_sums(&peaks, &values), expected);
        assert_eq!(portable(&peaks, &values), expected);
    }
}
