//! The kernel that slides one spectrum along another, which is done for every pair of samples.

#![allow(unsafe_code, reason = "vector instructions")]

/// So many sums stay in vector registers.
const STRETCH: usize = 320;

/// Sum `i` is `floor` plus `values[start + i]` for each of `starts`, and saturates. Also gives the
/// highest sum.
pub(super) fn sums<const N: usize>(starts: &[u16], values: &[i8], floor: i8) -> ([i8; N], i8) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn wide<const N: usize>(starts: &[u16], values: &[i8], floor: i8) -> ([i8; N], i8) {
            portable(starts, values, floor)
        }
        // SAFETY: the processor has just been found to have AVX2.
        return unsafe { wide(starts, values, floor) };
    }
    portable(starts, values, floor)
}

#[inline(always)]
fn portable<const N: usize>(starts: &[u16], values: &[i8], floor: i8) -> ([i8; N], i8) {
    const { assert!(N.is_multiple_of(STRETCH)) };
    const LANES: usize = 32;
    let mut all = [0; N];
    for (index, stretch) in all.as_chunks_mut::<STRETCH>().0.iter_mut().enumerate() {
        let mut sums = [[floor; LANES]; STRETCH / LANES];
        for &start in starts {
            let values = &values[usize::from(start) + STRETCH * index..][..STRETCH];
            for (sums, values) in sums.iter_mut().zip(values.as_chunks::<LANES>().0) {
                *sums = std::array::from_fn(|lane| sums[lane].saturating_add(values[lane]));
            }
        }
        stretch.copy_from_slice(sums.as_flattened());
    }
    let mut highest = i8::MIN;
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
        let values: Vec<i8> = (0..800).map(|index| (index * 37 % 201 - 100) as i8).collect();
        let starts = [0, 17, 72];
        let plain: [i8; 640] = std::array::from_fn(|i| {
            let values = starts.iter().map(|&start| values[usize::from(start) + i]);
            values.fold(-9, i8::saturating_add)
        });
        let expected = (plain, *plain.iter().max().unwrap());
        assert_eq!(sums(&starts, &values, -9), expected);
        assert_eq!(portable(&starts, &values, -9), expected);
    }
}
