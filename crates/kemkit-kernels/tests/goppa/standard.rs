//! A slow, literal reading of the Classic McEliece specification.

/// A parameter set.
pub struct Set {
    pub m: usize,
    pub n: usize,
    pub t: usize,
    /// f(z), as bits.
    pub f: u32,
    /// The terms of F(y) below y^t, as exponent and coefficient.
    pub big_f: &'static [(usize, u16)],
    /// (μ, ν)
    pub form: (usize, usize),
}

pub fn bit(bytes: &[u8], i: usize) -> bool {
    bytes[i / 8] >> (i % 8) & 1 == 1
}

pub fn pack(bits: impl IntoIterator<Item = bool>) -> Vec<u8> {
    let bits: Vec<bool> = bits.into_iter().collect();
    bits.chunks(8)
        .map(|bits| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit)))
        .collect()
}

impl Set {
    fn multiply(&self, a: u16, b: u16) -> u16 {
        let product = (0..self.m).fold(0, |sum, i| sum ^ (u32::from(a) * u32::from(b & 1 << i)));
        (0..self.m).rfold(product, |rest, i| rest ^ ((rest >> (self.m + i)) * (self.f << i))) as u16
    }

    fn invert(&self, a: u16) -> u16 {
        let almost = (2..self.m).fold(a, |power, _| self.multiply(self.multiply(power, power), a));
        self.multiply(almost, almost)
    }

    /// The m low bits of each two bytes.
    pub fn elements(&self, bytes: &[u8]) -> Vec<u16> {
        bytes.chunks(2).map(|two| u16::from_le_bytes([two[0], two[1]]) % (1 << self.m)).collect()
    }

    /// Whether β, in GF(2^mt), is a root of the monic polynomial with lower coefficients `g`.
    pub fn is_root(&self, g: &[u16], beta: &[u16]) -> bool {
        let mut value = vec![1];
        for &coefficient in g.iter().rev() {
            let mut next = vec![0; 2 * self.t];
            for (i, &a) in value.iter().enumerate() {
                (0..self.t).for_each(|j| next[i + j] ^= self.multiply(a, beta[j]));
            }
            while next.len() > self.t {
                let (top, at) = (next.pop().unwrap(), next.len() - self.t);
                self.big_f.iter().for_each(|&(i, c)| next[at + i] ^= self.multiply(top, c));
            }
            next[0] ^= coefficient;
            value = next;
        }
        value.iter().all(|&coefficient| coefficient == 0)
    }

    /// FieldOrdering's π.
    pub fn field_ordering(&self, coins: &[u8]) -> Option<Vec<usize>> {
        let numbers = coins.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
        let mut pairs: Vec<(u32, usize)> = numbers.zip(0..).collect();
        pairs.sort();
        let distinct = pairs.windows(2).all(|two| two[0].0 != two[1].0);
        distinct.then(|| pairs.iter().map(|pair| pair.1).collect())
    }

    /// MatGen: the public key and the column selection. It reorders `pi` as it does the columns.
    pub fn mat_gen(&self, g: &[u16], pi: &mut [usize]) -> Option<(Vec<u8>, u64)> {
        let (rows, (mu, nu)) = (self.m * self.t, self.form);
        let mut matrix = vec![vec![0u128; self.n.div_ceil(128)]; rows];
        let get = |row: &[u128], j: usize| row[j / 128] >> (j % 128) & 1;
        for j in 0..self.n {
            let alpha = (pi[j] as u16).reverse_bits() >> (16 - self.m);
            let mut entry = self.invert(g.iter().rfold(1, |sum, c| self.multiply(sum, alpha) ^ c));
            for rows in matrix.chunks_mut(self.m) {
                for (k, row) in rows.iter_mut().enumerate() {
                    row[j / 128] |= u128::from(entry >> k & 1) << (j % 128);
                }
                entry = self.multiply(entry, alpha);
            }
        }

        let mut pivots: Vec<usize> = Vec::new();
        for i in 0..rows {
            let limit = if i < rows - mu { i + 1 } else { rows - mu + nu };
            let (column, row) = (pivots.last().map_or(0, |last| last + 1)..limit)
                .find_map(|j| Some((j, (i..rows).find(|&row| get(&matrix[row], j) == 1)?)))?;
            matrix.swap(i, row);
            let pivot = matrix[i].clone();
            for row in matrix.iter_mut().filter(|row| get(row, column) == 1) {
                row.iter_mut().zip(&pivot).for_each(|(a, b)| *a ^= b);
            }
            matrix[i] = pivot;
            pivots.push(column);
        }

        let mut columns: Vec<usize> = (0..self.n).collect();
        for (i, &column) in pivots.iter().enumerate() {
            columns.swap(i, column);
            pi.swap(i, column);
        }
        let t =
            matrix.iter().flat_map(|row| pack(columns[rows..].iter().map(|&j| get(row, j) == 1)));
        Some((t.collect(), pivots[rows - 32..].iter().map(|j| 1 << (j + 32 - rows)).sum()))
    }

    /// One attempt at FixedWeight.
    pub fn fixed_weight(&self, coins: &[u8]) -> Option<Vec<u8>> {
        let candidates = self.elements(coins).into_iter().map(usize::from);
        let mut e = vec![false; self.n];
        candidates.filter(|&a| a < self.n).take(self.t).for_each(|a| e[a] = true);
        (e.iter().filter(|&&bit| bit).count() == self.t).then(|| pack(e))
    }

    /// Encode: (I | T)·e.
    pub fn encode(&self, public: &[u8], e: &[u8]) -> Vec<u8> {
        let rows = self.m * self.t;
        let ones: Vec<usize> = (0..self.n - rows).filter(|j| bit(e, rows + j)).collect();
        let matrix = public.chunks(public.len() / rows).enumerate();
        pack(matrix.map(|(i, row)| ones.iter().fold(bit(e, i), |sum, &j| sum ^ bit(row, j))))
    }
}

/// The control bits of the Beneš network for `pi`, layer by layer.
pub fn control_bits(pi: &[usize]) -> Vec<bool> {
    let n = pi.len();
    if n == 2 {
        return vec![pi[0] == 1];
    }
    let mut inverse = vec![0; n];
    (0..n).for_each(|x| inverse[pi[x]] = x);

    let mut least = vec![n; n];
    for start in 0..n {
        let mut x = start;
        while least[x] == n {
            least[x] = start;
            x = pi[inverse[x ^ 1] ^ 1];
        }
    }
    let first: Vec<bool> = (0..n / 2).map(|j| least[2 * j] % 2 == 1).collect();
    let f_pi = |x: usize| pi[x] ^ usize::from(first[pi[x] / 2]);
    let last: Vec<bool> = (0..n / 2).map(|k| f_pi(2 * k) % 2 == 1).collect();
    let [even, odd] = [0, 1].map(|e| {
        let half: Vec<usize> =
            (0..n / 2).map(|j| f_pi(2 * j + (e ^ usize::from(last[j]))) / 2).collect();
        control_bits(&half)
    });
    let middle = even.into_iter().zip(odd).flat_map(<[bool; 2]>::from);
    first.iter().copied().chain(middle).chain(last).collect()
}
