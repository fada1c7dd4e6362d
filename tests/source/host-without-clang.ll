; The plugin loads into a program that has none of Clang's symbols, and finds no record there.
; RUN: opt -load-pass-plugin=%plugin -passes='default<O2>' -weft-print-directives -disable-output %s 2>&1 | FileCheck %s

; CHECK: function count_down
; CHECK-NEXT: loop nowhere: none{{$}}

declare void @work(i32)

define void @count_down(i32 %n) {
entry:
  br label %loop

loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  call void @work(i32 %i)
  %next = add i32 %i, -1
  %done = icmp eq i32 %next, 0
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
