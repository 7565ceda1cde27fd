module {
  func.func @main(%arg0: memref<2xi96>, %arg1: memref<2xbf16>, %arg2: memref<2xi1>) -> (i96, bf16, i1) {
    %c1 = arith.constant 1 : index
    %c-1208925819614629174706176_i96 = arith.constant -1208925819614629174706176 : i96
    %cst = arith.constant 3.339840e-01 : bf16
    %true = arith.constant true
    %0 = memref.load %arg0[%c1] : memref<2xi96>
    %1 = memref.load %arg1[%c1] : memref<2xbf16>
    %2 = memref.load %arg2[%c1] : memref<2xi1>
    memref.store %c-1208925819614629174706176_i96, %arg0[%c1] : memref<2xi96>
    memref.store %cst, %arg1[%c1] : memref<2xbf16>
    memref.store %true, %arg2[%c1] : memref<2xi1>
    return %0, %1, %2 : i96, bf16, i1
  }
}

