//! What all cores do without OpenCL, for `clinfo peak` to be compared with: single and double
//! precision in GFLOPS, and reads of 1 GiB in GB/s. For x86-64 with AVX2 or AVX-512.

use std::hint::black_box;
use std::thread;
use std::time::Instant;

const CHAINS: usize = 12;
const STEPS: usize = 10_000_000;
const BYTES: usize = 1 << 30;

/// Defines a loop of independent fused multiply-adds, which returns its number of operations.
#[cfg(target_arch = "x86_64")]
macro_rules! fma_loop {
    ($name:ident, $feature:literal, $splat:ident, $fma:ident, $lanes:literal) => {
        #[target_feature(enable = $feature)]
        fn $name() -> usize {
            use std::arch::x86_64::{$fma, $splat};
            let (a, b) = (black_box($splat(0.5)), black_box($splat(1.0)));
            let mut chains = black_box([a; CHAINS]);
            for _ in 0..STEPS {
                for x in chains.iter_mut() {
                    *x = $fma(*x, a, b);
                }
            }
            black_box(chains);
            2 * $lanes * CHAINS * STEPS
        }
    };
}

#[cfg(target_arch = "x86_64")]
fn main() {
    fma_loop!(single_512, "avx512f", _mm512_set1_ps, _mm512_fmadd_ps, 16);
    fma_loop!(double_512, "avx512f", _mm512_set1_pd, _mm512_fmadd_pd, 8);
    fma_loop!(single_256, "fma", _mm256_set1_ps, _mm256_fmadd_ps, 8);
    fma_loop!(double_256, "fma", _mm256_set1_pd, _mm256_fmadd_pd, 4);
    assert!(is_x86_feature_detected!("fma") && is_x86_feature_detected!("avx2"));
    let loops: [unsafe fn() -> usize; 2] = if is_x86_feature_detected!("avx512f") {
        [single_512, double_512]
    } else {
        [single_256, double_256]
    };
    // SAFETY: the processor has the features that these loops need.
    let [single, double] = loops.map(|fma_loop| best_rate(|_, _| unsafe { fma_loop() }));

    #[target_feature(enable = "avx2")]
    fn sum(words: &[u64]) -> u64 {
        words.iter().copied().fold(0, u64::wrapping_add)
    }
    let data: Vec<u64> =
        (0..BYTES as u64 / 8).map(|i| i.wrapping_mul(0x9E37_79B9_7F4A_7C15)).collect();
    let read = best_rate(|core, cores| {
        let share = data.chunks(data.len().div_ceil(cores)).nth(core).unwrap_or_default();
        // SAFETY: the processor has AVX2.
        black_box(unsafe { sum(share) });
        size_of_val(share)
    });
    println!(r#"{{"compute-sp": {single}, "compute-dp": {double}, "global-bandwidth": {read}}}"#);
}

#[cfg(not(target_arch = "x86_64"))]
fn main() {
    panic!("the native loops are written for x86-64");
}

/// The most billions a second that the cores do together, in several tries.
fn best_rate(work: impl Fn(usize, usize) -> usize + Sync) -> f64 {
    let (cores, work) = (thread::available_parallelism().map_or(1, usize::from), &work);
    let rate = |_| {
        let start = Instant::now();
        let done: usize = thread::scope(|scope| {
            let threads: Vec<_> =
                (0..cores).map(|core| scope.spawn(move || work(core, cores))).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).sum()
        });
        done as f64 / start.elapsed().as_secs_f64() / 1e9
    };
    (0..14).map(rate).fold(0.0, f64::max)
}
