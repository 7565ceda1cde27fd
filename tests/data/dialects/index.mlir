func.func @binary(%x: i32, %y: i32) -> (i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64) {
  %a = index.casts %x : i32 to index
  %u = index.castu %y : i32 to index
  %mask = index.constant 15
  %one = index.constant 1
  %low = index.and %u, %mask
  %b = index.or %low, %one {note}
  %add = index.add %a, %b
  %add_64 = index.casts %add : index to i64
  %sub = index.sub %a, %b
  %sub_64 = index.casts %sub : index to i64
  %mul = index.mul %a, %b
  %mul_64 = index.casts %mul : index to i64
  %divs = index.divs %a, %b
  %divs_64 = index.casts %divs : index to i64
  %divu = index.divu %a, %b
  %divu_64 = index.casts %divu : index to i64
  %ceildivs = index.ceildivs %a, %b
  %ceildivs_64 = index.casts %ceildivs : index to i64
  %ceildivu = index.ceildivu %a, %b
  %ceildivu_64 = index.casts %ceildivu : index to i64
  %floordivs = index.floordivs %a, %b
  %floordivs_64 = index.casts %floordivs : index to i64
  %rems = index.rems %a, %b
  %rems_64 = index.casts %rems : index to i64
  %remu = index.remu %a, %b
  %remu_64 = index.casts %remu : index to i64
  %maxs = index.maxs %a, %b
  %maxs_64 = index.casts %maxs : index to i64
  %maxu = index.maxu %a, %b
  %maxu_64 = index.casts %maxu : index to i64
  %mins = index.mins %a, %b
  %mins_64 = index.casts %mins : index to i64
  %minu = index.minu %a, %b
  %minu_64 = index.casts %minu : index to i64
  %shl = index.shl %a, %b
  %shl_64 = index.casts %shl : index to i64
  %shrs = index.shrs %a, %b
  %shrs_64 = index.casts %shrs : index to i64
  %shru = index.shru %a, %b
  %shru_64 = index.casts %shru : index to i64
  %and = index.and %a, %b
  %and_64 = index.casts %and : index to i64
  %or = index.or %a, %b
  %or_64 = index.casts %or : index to i64
  %xor = index.xor %a, %b
  %xor_64 = index.casts %xor : index to i64
  return %add_64, %sub_64, %mul_64, %divs_64, %divu_64, %ceildivs_64, %ceildivu_64, %floordivs_64, %rems_64, %remu_64, %maxs_64, %maxu_64, %mins_64, %minu_64, %shl_64, %shrs_64, %shru_64, %and_64, %or_64, %xor_64 : i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64
}

func.func @others(%a: index, %b: index) -> (i1, i1, i1, index, index) {
  %less = index.cmp slt(%a, %b)
  %above = index.cmp uge(%a, %b) {note}
  %yes = index.bool.constant true
  %bits = index.sizeof
  %minus = index.constant {note} -3
  %unsigned = index.castu %a : index to ui8
  return %less, %above, %yes, %bits, %minus : i1, i1, i1, index, index
}
