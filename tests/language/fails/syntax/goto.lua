-- line 3: use continue, break or a function
for i = 1, 3 do
  goto next
end
