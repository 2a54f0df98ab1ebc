fn chatter() {}

#[cfg(test)]
mod tests {
    macro_rules! fine {
        ($($name:ident)*) => { $(#[test] fn $name() {})* };
    }
    fine!(fine_a fine_b fine_c fine_d fine_e fine_f fine_g fine_h fine_i fine_j fine_k fine_l);

    #[test]
    fn total() {
        assert_eq!(20 + 21, 42);
    }
}
