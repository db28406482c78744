//! Memory for the longest curves.

/// Makes room for `len` items in all.
#[inline]
pub(crate) fn reserve<T>(items: &mut Vec<T>, len: usize) {
    if items.capacity() < len {
        items.reserve(len - items.len());
        #[cfg(target_os = "linux")]
        prefer_huge_pages(items.spare_capacity_mut());
    }
}

/// Touching a huge track page by page would take as long as sweeping a narrow window over it.
#[cfg(target_os = "linux")]
fn prefer_huge_pages<T>(memory: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let (start, bytes) = (memory.as_mut_ptr().cast::<u8>(), size_of_val(memory));
    if bytes >= 2 * HUGE_PAGE {
        let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
        let whole_pages = (bytes - skipped) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies inside `memory`, and this advice changes none of its contents.
        unsafe { libc::madvise(start.add(skipped).cast(), whole_pages, libc::MADV_HUGEPAGE) };
    }
}
