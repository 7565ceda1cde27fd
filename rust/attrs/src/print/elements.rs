//! `dense`, `sparse` and `array` constants.

use super::Printer;
use crate::elements::{component, element_size};
use crate::number::{IntFormat, bits_of};
use crate::{Attr, Data, Number, Sign};

/// More elements than this are printed as one hex string.
const MOST_LISTED: u64 = 100;

impl Printer {
    pub(super) fn elements_attribute(&mut self, attr: Attr) {
        let is_splat = match attr.data() {
            Data::Dense { splat, .. } => *splat,
            Data::DenseStrings { values, .. } => values.len() == 1,
            _ => false,
        };
        let count = attr.ty().written_count().unwrap_or(u64::MAX);
        if !is_splat && self.elide_larger_than.is_some_and(|limit| count > limit) {
            return self.put("dense_resource<__elided__>");
        }
        if let Data::Sparse { indices, values, .. } = *attr.data() {
            self.put("sparse<");
            self.sparse_body(indices, values);
        } else {
            self.put("dense<");
            self.elements(attr);
        }
        self.put(">");
    }

    fn sparse_body(&mut self, indices: Attr, values: Attr) {
        let Data::Dense { ty, splat, data } = indices.data() else { return };
        let (shape, bytes) = (ty.shape().unwrap_or_default(), data.bytes());
        match shape {
            [] | [0, ..] => return,
            // A bare number stands for exactly one index.
            [1, ..] if *splat => self.element(Attr::I64, &bytes),
            [count, 0] => self.nested_lists(&[*count], |printer, _| printer.put("[]")),
            _ => self.nested_lists(shape, |printer, i| {
                printer.element(Attr::I64, &bytes[if *splat { 0 } else { i * 8 }..][..8]);
            }),
        }
        self.put(", ");
        self.elements(values);
    }

    fn elements(&mut self, attr: Attr) {
        let ty = attr.ty();
        let (shape, element) = (ty.shape().unwrap_or_default(), ty.element());
        match attr.data() {
            Data::Dense { splat: true, data, .. } => self.element(element, &data.bytes()),
            // MLIR 22 packs booleans eight to a byte and later releases take a byte each, but all read a list.
            Data::Dense { data, .. }
                if ty.written_count().is_none_or(|count| count > self.most_listed.unwrap_or(MOST_LISTED))
                    && element.width() != Some(1) =>
            {
                self.hex_string(data)
            }
            Data::Dense { data, .. } => {
                let (bytes, size) = (data.bytes(), element_size(element).unwrap_or(1));
                self.nested_lists(shape, |printer, i| printer.element(element, &bytes[i * size..][..size]));
            }
            Data::DenseStrings { values, .. } => {
                let shape = if values.len() == 1 { &[] } else { shape };
                self.nested_lists(shape, |printer, i| printer.string(values[i].as_bytes().unwrap_or_default()));
            }
            _ => {}
        }
    }

    /// Prints each element of `shape` by its row-major position, inside the brackets of its dimensions.
    fn nested_lists(&mut self, shape: &[i64], mut element: impl FnMut(&mut Printer, usize)) {
        if shape.contains(&0) {
            return;
        }
        let mut index = vec![0; shape.len()];
        let mut finished_lists = shape.len();
        for position in 0.. {
            self.out.extend(std::iter::repeat_n(b'[', finished_lists));
            element(self, position);
            let counters = index.iter_mut().zip(shape).rev();
            finished_lists = counters
                .map(|(counter, size)| {
                    *counter = (*counter + 1) % size;
                    *counter
                })
                .take_while(|&counter| counter == 0)
                .count();
            self.out.extend(std::iter::repeat_n(b']', finished_lists));
            if finished_lists == shape.len() {
                return;
            }
            self.put(", ");
        }
    }

    fn element(&mut self, element: Attr, bytes: &[u8]) {
        let part = component(element);
        if part != element {
            let (real, imaginary) = bytes.split_at(bytes.len() / 2);
            self.put("(");
            self.element(part, real);
            self.put(",");
            self.element(part, imaginary);
            self.put(")");
        } else if let Some(kind) = element.float_kind() {
            self.float(kind, bits_of(bytes));
        } else if let Some(format) = IntFormat::of(element) {
            match format.decode(bytes) {
                Number::Int(value) if format.width == 1 => self.boolean(value != 0),
                Number::Int(value) => self.integer(value),
                Number::Big(value) => self.big_integer(&value),
                Number::Float(_) => unreachable!("an integer type holds integers"),
            }
        }
    }

    pub(super) fn dense_array(&mut self, element: Attr, values: &[i64]) {
        self.put("array<");
        self.attribute(element);
        self.put(if values.is_empty() { "" } else { ": " });
        self.separated(values, |printer, &value| match *element.data() {
            Data::FloatType(kind) => _ = printer.float(kind, (value as u64 & u64::MAX >> (64 - kind.width())).into()),
            Data::IntType { width: 1, .. } => printer.boolean(value != 0),
            Data::IntType { sign: Sign::Unsigned, .. } => printer.put(itoa::Buffer::new().format(value as u64)),
            _ => printer.integer(value),
        });
        self.put(">");
    }
}
